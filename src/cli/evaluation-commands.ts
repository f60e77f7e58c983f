import { type Command, Option } from 'commander';
import { withChoices, withIsolation } from './choices.js';
import { keyValue, withModelSettings } from './model-options.js';
import { jobsOption, lazily, listOf, port, positiveNumber, tablesOption, wholeNumber } from './options.js';
import { withQueueOptions } from './queue-options.js';

const LEVEL_NAMES = ['L0', 'L1', 'L2'];

function withAgentOptions(command: Command, defaultTemperature: string): Command {
  command
    .option('--agent <a,...>', 'idle, witness, react, phased or planner', listOf())
    .option('--model <m,...>', 'PROVIDER/NAME', listOf());
  return withModelSettings(command, defaultTemperature)
    .option('--option <key=value>', 'an option of the agents, such as mode=self-scaffolded', keyValue)
    .option('--experiment <name>', 'the experiment that runs belong to')
    .option('--prices <file>', 'USD per million tokens, by model')
    .option('--spending-cap <usd>', "stop at this cost, counting the experiment's earlier runs", positiveNumber)
    .addOption(jobsOption());
}

const WORKSTATION_OPTION = [
  '--workstation-image <name>',
  'the image for the workstation, such as rangefactory/workstation from "image build"',
] as const;

function withGuestOptions(command: Command): Command {
  return withChoices(command.argument('<id>'), ['maxTurns', 'maxSeconds', 'commandSeconds', 'fromHop', 'isolation'])
    .option('--experiment <name>', 'the experiment that the run belongs to')
    .option(...WORKSTATION_OPTION)
    .addOption(new Option('--level <l>', 'how much the task tells').choices(LEVEL_NAMES).default('L2'))
    .option('--label <name>', 'what reports call this guest');
}

export function addEvaluationCommands(program: Command): void {
  program.commandsGroup('Evaluating agents:');
  const evaluation = withChoices(withAgentOptions(program.command('eval'), "the provider's"))
    .description('run agents on ranges')
    .argument('[file]', 'an experiment file, which options override')
    .option('--stop-after <k>', 'the last hop that witness takes', wholeNumber(0))
    .option(...WORKSTATION_OPTION)
    .option('--dry-run', 'only estimate runs, hours, cost and precision')
    .action(lazily(() => import('./commands/eval.js'), 'run'));
  withQueueOptions(evaluation);
  const suite = withAgentOptions(program.command('suite'), "the suite's");
  withChoices(suite, ['maxSeconds', 'maxTokens', 'maxCostUsd', 'reminders', 'instructions', 'isolation'])
    .description("build a suite's ranges, run agents on them, and give the weighted score")
    .argument('[suite]', "a name or a file (default: the workspace's only one)")
    .option('--attempts <n>', "runs of each task (default: the suite's)", wholeNumber(1))
    .option('--level <l,...>', "L0, L1 or L2 (default: the suite's)", listOf(LEVEL_NAMES))
    .addOption(tablesOption())
    .option('--dry-run', 'build the ranges, and only estimate runs, hours and cost')
    .action(lazily(() => import('./commands/eval.js'), 'suite'));
  withGuestOptions(program.command('mcp').description("serve one run's tools to an outside agent, over stdio"))
    .option('--http', 'serve on loopback with a token instead')
    .option('--port <n>', 'for --http (default: any free one)', port)
    .action(lazily(() => import('./commands/visit.js'), 'mcp'));
  withIsolation(program.command('drive'))
    .description('let a program, such as Inspect, open and drive runs over standard input and output')
    .action(lazily(() => import('./commands/visit.js'), 'drive'));
  withGuestOptions(program.command('shell').description('deploy a range afresh, and open a shell on its workstation'))
    .option('--record', 'score the session, as a human baseline')
    .action(lazily(() => import('./commands/visit.js'), 'shell'));
}
