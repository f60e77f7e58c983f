import { CommanderError } from 'commander';
import { InfrastructureError, InputError, StoppedError, UnsupportedMachineError } from '../domain/errors.js';
import { naming, writeFaultOf } from '../input/write-fault.js';
import { printableJson, printableLines } from '../text/printable.js';
import { advice } from './advice.js';
import { Interrupted, outlivesReaders } from './interruption.js';
import { createProgram } from './program.js';
import { withoutQueuePasswords } from './queue-options.js';

const program = createProgram();

/** Prints a failure, and returns the exit status for it. Only a bug gets a stack trace. */
function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (!(error instanceof Error)) return report(new Error(String(error)));
  const isExpected =
    [InputError, InfrastructureError, StoppedError, UnsupportedMachineError, Interrupted].some(
      (kind) => error instanceof kind,
    ) ||
    'syscall' in error ||
    /^(ModelAccess|SpendingCap)Error$/.test(error.name);
  const fault = writeFaultOf(error);
  const text = fault ?? withoutQueuePasswords(isExpected ? error.message : (error.stack ?? error.message));
  process.stderr.write(`rangefactory: ${printableLines(advice(program.opts(), text))}\n`);
  if (program.opts().json)
    process.stdout.write(`${printableJson({ error: fault ?? withoutQueuePasswords(error.message) })}\n`);
  return error instanceof InputError ? 2 : 1;
}

// A reader such as `head` may close the pipe early.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE' && outlivesReaders()) return;
    if (error.code === 'EPIPE') process.exit();
    if (stream === process.stdout)
      process.stderr.write(`rangefactory: ${writeFaultOf(naming('standard output', error)) ?? error.message}\n`);
    process.exit(1);
  });
}

// Node would print a stray error's message as it is, and that can quote a range.
process.on('uncaughtException', (error) => process.exit(report(error)));

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = report(error);
}
