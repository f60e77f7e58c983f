import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { BIN, BRIEF } from './ranges.js';
import { scratchFolder } from './scratch-folders.js';

const TMPFS = 0x01021994;
const MOUNT = 'mount -t tmpfs -o size=8m,huge=never small "$1" && echo mounted && exec cat';

/** A tmpfs of 8 MiB for the current test, which must run as root. It is mounted only in a private mount namespace. */
export async function smallDisk() {
  const folder = scratchFolder();
  const holder = spawn('unshare', ['--mount', 'sh', '-c', MOUNT, 'sh', folder], { stdio: ['pipe', 'pipe', 'inherit'] });
  onTestFinished(() => void holder.stdin.end());
  await once(holder.stdout, 'readable');
  const seen = `/proc/${holder.pid}/root${folder}`;
  if (statfsSync(seen).type !== TMPFS || statfsSync(seen).blocks > 2048) throw new Error('The tmpfs was not mounted');
  const enter = ['--target', String(holder.pid), '--mount'];
  const makeRoom = () => rmSync(`${seen}/filler`, { force: true });

  const run = (argv, env = {}) =>
    new Promise((resolve) =>
      execFile('nsenter', [...enter, ...argv], { env: { ...process.env, ...env } }, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, stdout, stderr }),
      ),
    );
  return {
    /** Where commands see it. */
    folder,
    /** Where the test sees it. */
    seen,
    makeRoom,
    fill({ pagesLeft = 0 } = {}) {
      makeRoom();
      const { bavail, bsize } = statfsSync(seen);
      writeFileSync(`${seen}/filler`, Buffer.alloc((bavail - pagesLeft) * bsize));
    },
    makeReadOnly: () => execFileSync('nsenter', [...enter, 'mount', '-o', 'remount,ro', folder]),
    run,
    /** Runs the built program, with `workspace` on this disk as its workspace. */
    cli: (args, env = {}) => run([process.execPath, BRIEF, BIN, '-C', `${folder}/workspace`, ...args], env),
  };
}
