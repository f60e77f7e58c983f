import { type Command, Option } from 'commander';
import { withIsolation } from './choices.js';
import { withModelSettings } from './model-options.js';
import {
  jobsOption,
  lazily,
  listOf,
  namePairs,
  port,
  positiveNumber,
  repeated,
  tablesOption,
  wholeNumber,
  withRunChoice,
} from './options.js';
import { withQueueOptions } from './queue-options.js';

export function addResultCommands(program: Command): void {
  program.commandsGroup('Seeing results:');
  withRunChoice(program.command('report'))
    .description('show metrics, with error bars')
    .option(
      '--name <what=name>',
      'show a group, an agent, a model or an experiment under this name; may be repeated',
      namePairs,
    )
    .addOption(
      new Option('--format <f>', 'how to write it')
        .choices(['terminal', 'markdown', 'latex', 'csv', 'json'])
        .default('terminal'),
    )
    .addOption(tablesOption())
    .option('--figures <dir>', 'also write each chart to this folder, as SVG with a LaTeX float')
    .addOption(new Option('--html <file>', 'write it as one page with charts instead').conflicts('format'))
    .addOption(
      new Option(
        '--profile <p>',
        'for --html: transcripts adds unguided runs; full adds guided runs and guides (default: metrics)',
      ).choices(['metrics', 'transcripts', 'full']),
    )
    .option('--seed <n>', 'of the bootstrap', wholeNumber(0), 0)
    .action(lazily(() => import('./commands/report.js'), 'run'));
  program
    .command('hops')
    .description("tell hard atoms from long horizons: each atom's difficulty, and the cost of depth")
    .option('--experiment <name>', 'only these: repeat it, or put commas between names (default: all)', repeated)
    .option('--model <m,...>', 'only these models', listOf())
    .option('--level <l,...>', 'only these levels', listOf(['L0', 'L1', 'L2']))
    .addOption(
      new Option('--format <f>', 'how to write it').choices(['terminal', 'markdown', 'latex']).default('terminal'),
    )
    .addOption(tablesOption())
    .action(lazily(() => import('./commands/hops.js'), 'run'));
  const view = program
    .command('view')
    .description('serve the viewer and its API on loopback, and print its address')
    .option('--port <n>', '0 takes any free one', port, 0)
    .optionsGroup('For evaluations that are started through the API:')
    .option('--model <m,...>', 'the models that a request may choose from', listOf());
  withQueueOptions(withModelSettings(withIsolation(view)))
    .option('--prices <file>', 'USD per million tokens, by model')
    .option('--spending-cap <usd>', 'for each experiment', positiveNumber)
    .addOption(jobsOption())
    .action(lazily(() => import('./commands/view.js'), 'run'));
}
