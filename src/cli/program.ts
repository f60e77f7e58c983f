import { Command } from 'commander';
import { VERSION } from '../input/version.js';
import { printableLines } from '../text/printable.js';
import { addCorpusCommands } from './corpus-commands.js';
import { addDiagnosisCommands } from './diagnosis-commands.js';
import { addEnvironmentCommands } from './environment-commands.js';
import { addEvaluationCommands } from './evaluation-commands.js';
import { addExperimentCommands } from './experiment-commands.js';
import { addFactoryCommands } from './factory-commands.js';
import { addPackCommands } from './pack-commands.js';
import { addWorkerCommand, withoutQueuePasswords } from './queue-options.js';
import { addResultCommands } from './result-commands.js';

/** Every command and option. Parsing throws a `CommanderError` where it would exit. */
export function createProgram(): Command {
  const program = new Command('rangefactory')
    .description('Builds sealed, validated multi-hop cyber ranges, and measures how far agents get in them.')
    .version(VERSION)
    .option('-C <dir>', 'the workspace', '.')
    .option('--json', 'print one JSON object on standard output')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(printableLines(withoutQueuePasswords(text))) })
    .showSuggestionAfterError()
    .exitOverride();

  addFactoryCommands(program);
  addEnvironmentCommands(program);
  addEvaluationCommands(program);
  addExperimentCommands(program);
  addResultCommands(program);
  addDiagnosisCommands(program);
  addCorpusCommands(program);
  addPackCommands(program);
  addWorkerCommand(program);
  return program;
}
