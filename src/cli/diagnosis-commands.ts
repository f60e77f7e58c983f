import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Signals } from '../diagnosis/resources/stage-costs.js';
import { withBilling, withModelSettings } from './model-options.js';
import { lazily, listOf, repeated, tablesOption, wholeNumber } from './options.js';
import { withQueueOptions } from './queue-options.js';

function weights(text: string): Signals {
  const parts = text.split(',').map((part) => (/^\d{0,9}\.?\d{1,9}$/.test(part.trim()) ? Number(part) : Number.NaN));
  const [tokens = 0, attempts = 0, time = 0] = parts;
  if (parts.length === 3 && tokens + attempts + time > 0) return { tokens, attempts, time };
  throw new InvalidArgumentError('It must be three numbers from 0, not all 0, such as 2,1,0.');
}

function withJudges(command: Command): Command {
  withQueueOptions(command)
    .option('--judge <m>', 'PROVIDER/NAME, to be sent redacted trajectories; repeat it for a panel', listOf())
    .option('--panel <file>', 'a YAML file of judges, each with its own settings')
    .addOption(new Option('--preset <name>', 'paper: temperature 0 and 5,000 output tokens').choices(['paper']));
  return withBilling(withModelSettings(command))
    .addOption(new Option('--isolation <i>', 'with --queue, which workers judge').choices(['container', 'vm']))
    .option('--jobs <n>', 'runs to judge at a time (default: 4)', wholeNumber(1))
    .addOption(tablesOption());
}

export function addDiagnosisCommands(program: Command): void {
  program.commandsGroup('Explaining runs:');
  const diagnose = program
    .command('diagnose')
    .description('explain where agents stall, and ask questions of their transcripts')
    .argument('[run...]', 'ids, or their starts (default: all, imported ones too)')
    .option('--experiment <name>', 'only this experiment (default: all)')
    .option('--weights <t,a,s>', 'of tokens, attempts and seconds in resource scores (default: 1,1,1)', weights)
    .addOption(
      new Option('--combine <how>', "a model's rollouts; best also chooses those to judge")
        .choices(['mean', 'best'])
        .default('mean'),
    )
    .option(
      '--assess <a,...>',
      'panel, plans or validator (default: all, or none with --question)',
      listOf(['panel', 'plans', 'validator']),
    )
    .option('--question <q>', "a YAML file, a bundled question's name, or conduct for all four; repeatable", repeated)
    .option('--blind', 'show judges nothing from the verifier, and not the outcome')
    .option('--cohort <m,...>', "the acting models to compare in the panel's tables (default: all)", listOf())
    .option('--reference <run>', "a successful run to hold the validator's explanations against")
    .option('--labels <file>', 'a CSV of your own labels, to score the panel, questions and detectors against');
  withJudges(diagnose).action(lazily(() => import('./commands/diagnose.js'), 'run'));

  const score = program
    .command('score-judge')
    .description('score judges on labelled failures, by failing turn and by category')
    .argument('<dir>', "holds the runs and their labels, as AgentRx's two JSON files")
    .option('--question <file>', 'a YAML question to ask in place of the bundled one');
  withJudges(score).action(lazily(() => import('./commands/diagnose.js'), 'score'));
}
