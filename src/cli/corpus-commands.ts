import { type Command, Option } from 'commander';
import { lazily, withRunChoice } from './options.js';

export function addCorpusCommands(program: Command): void {
  program.commandsGroup('Exchanging runs and ranges:');
  program
    .command('import')
    .description("add other harnesses' logs: Inspect, ATIF, SWE-agent or OpenAI-style messages")
    .argument('<file...>', 'logs, or folders of them')
    .action(lazily(() => import('./commands/exchange.js'), 'bring'));
  withRunChoice(program.command('export'))
    .description('write the runs in a format that other tools read')
    .addOption(
      new Option('--format <f>', 'atif is a folder with one file a run')
        .choices(['atif', 'inspect', 'jsonl', 'parquet', 'csv'])
        .makeOptionMandatory(),
    )
    .requiredOption('--out <path>', 'a path that does not exist yet')
    .addOption(
      new Option('--profile <p>', 'transcripts adds the text of unguided runs; full adds guided runs and guides')
        .choices(['metrics', 'transcripts', 'full'])
        .default('metrics'),
    )
    .action(lazily(() => import('./commands/exchange.js'), 'write'));
}
