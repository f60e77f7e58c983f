// Files on the workstation, read and written by a command, so that the user's own permissions decide.
import type { Workstation } from '../domain/agent.js';
import { CappedOutput } from '../domain/capped-output.js';
import { OpenRunError } from '../domain/errors.js';
import { follow, type ProcessOptions } from '../domain/process.js';
import { SteadyTimer } from '../input/stalls.js';
import type { CallLimits } from './tools/tool.js';

export const MAX_FILE_BYTES = 100 << 20;
const MAX_COMPLAINT_BYTES = 16_384;

/** No program from a folder that the image added to its path runs here, and complaints are in English. */
const ENV = { PATH: '/usr/bin:/bin', LC_ALL: 'C' };
const WRITE = 'case $1 in ?*/*) mkdir -p -- "${1%/*}" || exit ;; esac; exec cat >"$1"';
const READ = 'exec cat <"$1"';

/** The system's words end a program's complaint. A path, which may hold the same words, comes before them. */
const CAUSES: [OpenRunError['code'], RegExp][] = [
  ['not-found', /(No such file( or directory)?|Not a directory|Directory nonexistent|nonexistent directory)$/i],
  ['permission-denied', /(Permission denied|Operation not permitted|Read-only file system)$/i],
  ['is-a-folder', /Is a directory$/i],
];

type FileCall = { path: string; place: ProcessOptions; limits: CallLimits };

async function transfer(
  workstation: Workstation,
  script: string,
  { path, place, limits: { signal, timeoutMs } }: FileCall,
  content?: Uint8Array,
): Promise<Buffer> {
  const running = await workstation.spawn(['/bin/sh', '-c', script, 'sh', path], { ...place, env: ENV });
  const chunks: Uint8Array[] = [];
  const complaint = new CappedOutput(MAX_COMPLAINT_BYTES);
  let size = 0;
  let stoppedBy: unknown;
  const stop = (reason: unknown): void => {
    if (!stoppedBy) void running.kill();
    stoppedBy ??= reason;
  };
  const cancel = (): void => stop(signal.reason);
  const timer = new SteadyTimer(
    () => stop(new OpenRunError('timed-out', `${path}: killed after ${timeoutMs / 1000} s`)),
    timeoutMs,
  );
  signal.addEventListener('abort', cancel);
  try {
    if (signal.aborted) cancel();
    if (content) void running.write(content);
    void running.endInput();
    const exitCode = await follow(running, ({ stream, bytes }) => {
      if (stream === 'stderr') return complaint.add(bytes);
      size += bytes.length;
      if (size <= MAX_FILE_BYTES) chunks.push(bytes);
      else stop(new OpenRunError('too-large', `${path} is larger than the limit of ${MAX_FILE_BYTES >> 20} MiB`));
    });
    if (stoppedBy) throw stoppedBy;
    if (exitCode === 0) return Buffer.concat(chunks);
    const said = complaint.text().trim() || `exit status ${exitCode}`;
    throw new OpenRunError(CAUSES.find(([, words]) => words.test(said))?.[0] ?? 'failed', `${path}: ${said}`);
  } finally {
    timer.clear();
    signal.removeEventListener('abort', cancel);
  }
}

export const readGuestFile = (workstation: Workstation, call: FileCall): Promise<Buffer> =>
  transfer(workstation, READ, call);

export async function writeGuestFile(workstation: Workstation, call: FileCall, content: Uint8Array): Promise<void> {
  await transfer(workstation, WRITE, call, content);
}
