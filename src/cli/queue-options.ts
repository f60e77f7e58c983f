import type { Command } from 'commander';
import { withIsolation } from './choices.js';
import { lazily, positiveNumber, wholeNumber } from './options.js';

const CA_OPTION = ['--queue-ca <file>', 'the authority that signed the certificate of a rediss:// queue'] as const;

/** The URL has no parser here, since commander would repeat a bad one, password and all. */
export function withQueueOptions(command: Command): Command {
  return command
    .option('--queue <url>', 'hand the jobs to workers, through this Redis')
    .option(...CA_OPTION)
    .option('--queue-wait <seconds>', 'how long to wait with no Redis or no worker (default: 120)', positiveNumber)
    .option('--abandon-queue <url>', 'give up on the results that wait on this queue, and pay for their jobs again');
}

/** For messages that repeat what was typed, such as a queue's URL given to the wrong option. */
export function withoutQueuePasswords(text: string): string {
  return text.replace(/(rediss?:\/+).*@/gi, '$1***@');
}

export function addWorkerCommand(program: Command): void {
  program.commandsGroup('Using many machines:');
  withIsolation(program.command('worker'))
    .description('take jobs from a shared queue')
    .requiredOption('--queue <url>', 'redis://HOST:PORT, or rediss:// for TLS')
    .option(...CA_OPTION)
    .option(
      '--allow-url <[variable=]url>',
      "let jobs use a model at this base URL, with that variable's key; repeat it for more",
      (entry, earlier: string[] = []) => [...earlier, entry],
    )
    .option('--lease <seconds>', 'how long it may be silent before its jobs go to others (default: 30)', wholeNumber(2))
    .option(
      '-j, --jobs <n>',
      'how many jobs to run at once (default: as many as memory and processor allow)',
      wholeNumber(1),
    )
    .action(lazily(() => import('./commands/worker.js'), 'run'));
}
