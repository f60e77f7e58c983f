import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { beforeAll, onTestFinished } from 'vitest';
import { findCgroupHome } from '../../src/sandbox/container/cgroup-home.js';
import type { Isolation, Sandbox } from '../../src/sandbox/contract.js';
import { VM_ENV } from './emulated-vm.js';
import { layoutOf, WEB } from './layouts.js';
import { smallImage } from './small-image.js';
import type { TestSandbox } from './test-sandbox.js';

export const CGROUP_FOLDERS = [...new Set(Object.values(findCgroupHome().folders))];

/** Other test files run ranges at the same time. Ours are known by this word, which is in their paths and host names. */
export const MARK = `m${randomBytes(6).toString('hex')}`;
export const LAYOUT = layoutOf({ [MARK]: { ...WEB, image: 'small', command: undefined } }, [
  { from: 'edge', to: 'edge', ports: 'any' },
]);
const SCRIPT = `setsid sleep 600 & for _ in {1..10}; do curl -s ${MARK}; done`;

function readOrEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}

export function markedProcesses(): string[] {
  return readdirSync('/proc')
    .filter((pid) => /^\d+$/.test(pid))
    .flatMap((pid) => {
      const [command = '', ...rest] = ['cmdline', 'mountinfo'].map((file) =>
        readOrEmpty(() => readFileSync(`/proc/${pid}/${file}`, 'latin1')),
      );
      const traces = [command, ...rest, readOrEmpty(() => readlinkSync(`/proc/${pid}/cwd`))];
      // A VM's QEMU names no path, and holds its disks open.
      if (command.includes('qemu-system'))
        for (const fd of readOrEmpty(() => readdirSync(`/proc/${pid}/fd`).join()).split(','))
          traces.push(readOrEmpty(() => readlinkSync(`/proc/${pid}/fd/${fd}`)));
      return traces.some((trace) => trace.includes(MARK)) ? [command.replaceAll('\0', ' ').slice(0, 80)] : [];
    });
}

export const cgroupsOf = (pid: number | undefined): string[] =>
  CGROUP_FOLDERS.flatMap((folder) => readdirSync(folder).filter((name) => name.split('-')[2] === String(pid)));

/** Owners of a marked range under the isolation called `name`, with a cache of their own inside the box's. */
export function rangeOwners(box: TestSandbox, { name, isolation }: { name: string; isolation: Isolation }) {
  const inBox = (file: string): string => join(box.cacheFolder, file);
  beforeAll(async () => writeFileSync(inBox('small.tar'), await smallImage()));

  function startOwner(script = SCRIPT) {
    const args = ['test/support/range-owner.js', name, inBox(MARK), inBox('small.tar'), JSON.stringify(LAYOUT), script];
    const child = spawn(process.execPath, args, {
      env: { ...process.env, ...VM_ENV },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    const exited = once(child, 'exit');
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    return {
      pid: child.pid,
      async reach(phase: string): Promise<void> {
        for (let line = await lines.next(); line.value !== phase; line = await lines.next()) {
          if (line.done) throw new Error(`The owner ended before "${phase}"`);
        }
      },
      async kill(): Promise<void> {
        child.kill('SIGKILL');
        await exited;
      },
    };
  }

  async function openMarked(): Promise<Sandbox> {
    const sandbox = await isolation.open(inBox(MARK));
    onTestFinished(async () => {
      await sandbox.images.clear();
    });
    return sandbox;
  }

  return { inBox, startOwner, openMarked };
}
