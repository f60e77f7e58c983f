import { isatty } from 'node:tty';
import { printNote } from './output.js';

/** `npm run` and `npx` pass on the signal that the terminal has already sent, so one key press can arrive twice. */
const SAME_PRESS_MS = 250;
const STOPPING = 'Stopping. Interrupt again to stop at once.';

export class Interrupted extends Error {
  override readonly name = 'Interrupted';
}

let hasPressed = false;

/** Ctrl-C also ends the readers of this command's output, such as `tee`. That must not cost the work under way. */
export const outlivesReaders = (): boolean => hasPressed;

const hasTerminal = (): boolean => [0, 1, 2].some(isatty);

function interrupt(controller: AbortController, line: string): void {
  printNote(line);
  controller.abort(new Interrupted('Stopped. Run the same command again to do what is missing.'));
}

/** Each press takes the next step. The one after the last ends the process, and the kernel removes its ranges. */
function atCtrlC(steps: (() => void)[]): void {
  let lastAt = Number.NEGATIVE_INFINITY;
  process.on('SIGINT', () => {
    if (performance.now() - lastAt < SAME_PRESS_MS) return;
    hasPressed = true;
    const step = steps.shift();
    if (step) step();
    else process.removeAllListeners('SIGINT').kill(process.pid, 'SIGINT');
    lastAt = performance.now();
  });
}

/** Fires at SIGINT or SIGTERM, so that the command can tidy up. The same signal again ends the process. */
export function interruptible(): AbortSignal {
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupt(stop, STOPPING));
  return stop.signal;
}

/** For a command with jobs. On a terminal, the first Ctrl-C fires `drain` and the second `signal`. */
export function drainable(): { signal: AbortSignal; drain?: AbortSignal } {
  if (!hasTerminal()) return { signal: interruptible() };
  const [stop, drain] = [new AbortController(), new AbortController()];
  const steps = [
    () =>
      interrupt(drain, 'Starting nothing more, and finishing what is under way. Press Ctrl-C again to stop at once.'),
    () => interrupt(stop, 'Stopping.'),
  ];
  atCtrlC(steps);
  process.once('SIGTERM', () => {
    steps.length = 0;
    interrupt(stop, STOPPING);
  });
  return { signal: stop.signal, drain: drain.signal };
}

/** A worker finishes its jobs at any first signal. If it is ended, they go to other workers. */
export function workerSignal(): AbortSignal {
  if (!hasTerminal()) return interruptible();
  const stop = new AbortController();
  const finish = (): void =>
    interrupt(stop, 'Taking no more jobs, and finishing those under way. Press Ctrl-C again to stop at once.');
  atCtrlC([finish]);
  process.once('SIGTERM', finish);
  return stop.signal;
}
