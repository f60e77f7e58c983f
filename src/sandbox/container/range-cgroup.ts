import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  write,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { orUndefined } from '../../domain/errors.js';
import { isAbandoned, ownedName } from '../../workspace/owner-tag.js';
import type { CgroupHome, Controller } from './cgroup-home.js';
import { CounterFiles } from './counter-files.js';

export interface Caps {
  memoryMb: number;
  processes: number;
}

export const ALL_HOSTS = 'hosts';
export const SUPERVISOR_CGROUP = 'supervisor';
/** The prefix keeps a host's name apart from the supervisor's, and from the kernel's own files, such as `tasks`. */
export const hostCgroup = (host: string): string => `host-${host}`;

const distinctFolders = (home: CgroupHome): string[] => [...new Set(Object.values(home.folders))];

/** One deployment's cgroups: a member for the supervisor and one for each host, so that none can starve another. */
export class RangeCgroup {
  readonly #home: CgroupHome;
  readonly #name = ownedName();
  readonly #counters = new CounterFiles();

  constructor(home: CgroupHome) {
    this.#home = home;
    this.#makeParent('');
    if (!home.allHosts) return;
    this.#makeParent(ALL_HOSTS);
    this.add(ALL_HOSTS, home.allHosts);
  }

  #makeParent(member: string): void {
    const controllers = Object.keys(this.#home.folders).map((name) => `+${name}`);
    for (const folder of this.#folders(member)) {
      mkdirSync(folder);
      if (this.#home.version === 'v2') writeFileSync(join(folder, 'cgroup.subtree_control'), controllers.join(' '));
    }
  }

  add(member: string, caps: Caps): void {
    for (const folder of this.#folders(member)) mkdirSync(folder, { recursive: true });
    const bytes = String(caps.memoryMb * 2 ** 20);
    const isV1 = this.#home.version === 'v1';
    this.#set('pids', member, 'pids.max', String(caps.processes));
    this.#set('memory', member, isV1 ? 'memory.limit_in_bytes' : 'memory.max', bytes);
    const swap = this.#file('memory', member, isV1 ? 'memory.memsw.limit_in_bytes' : 'memory.swap.max');
    if (swap && existsSync(swap)) writeFileSync(swap, isV1 ? bytes : '0');
  }

  /** `pid` is as this process sees it. */
  async join(member: string, pid: number): Promise<void> {
    await Promise.all(this.#folders(member).map((folder) => moveInto(folder, pid)));
  }

  /** Moves one of the supervisor's processes, given its id in the range. One that has gone is passed over. */
  async hand(member: string, pidInRange: number): Promise<void> {
    const [folder] = this.#folders(SUPERVISOR_CGROUP);
    if (!folder) return;
    const pids = readFileSync(join(folder, 'cgroup.procs'), 'utf8').split('\n').filter(Boolean).map(Number);
    // It is among the newest.
    const pid = pids.sort((a, b) => b - a).find((one) => idOneLevelDown(one) === pidInRange);
    if (!pid) return;
    await this.join(member, pid).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ESRCH') throw error;
    });
  }

  capsHit(member: string): { memory: boolean; processes: boolean } {
    const counted = (file: string | undefined, counter: RegExp): boolean =>
      !!file && counter.test(this.#counters.read(file));
    const memoryEvents = this.#home.version === 'v1' ? 'memory.oom_control' : 'memory.events';
    return {
      memory: counted(this.#file('memory', member, memoryEvents), /^oom_kill [1-9]/m),
      processes: counted(this.#file('pids', member, 'pids.events'), /^max [1-9]/m),
    };
  }

  /** A cgroup stays busy for a moment after its last process dies. One that stays busy is left to the next sweep. */
  async remove(): Promise<void> {
    this.#counters.close();
    for (const folder of this.#folders('')) {
      for (let tries = 0; tries < 100 && !removeTree(folder); tries++) await sleep(10);
    }
  }

  #pathOf(member: string): string {
    return join(this.#name, this.#home.allHosts && member.startsWith(hostCgroup('')) ? ALL_HOSTS : '', member);
  }

  #folders(member: string): string[] {
    return distinctFolders(this.#home).map((folder) => join(folder, this.#pathOf(member)));
  }

  #file(controller: Controller, member: string, name: string): string | undefined {
    const folder = this.#home.folders[controller];
    return folder && join(folder, this.#pathOf(member), name);
  }

  #set(controller: Controller, member: string, name: string, value: string): void {
    const file = this.#file(controller, member, name);
    if (file) writeFileSync(file, value);
  }
}

function idOneLevelDown(pid: number): number {
  const status = orUndefined(() => readFileSync(`/proc/${pid}/status`, 'utf8')) ?? '';
  return Number(/^NSpid:\s\d+\s(\d+)/m.exec(status)?.[1]);
}

const writeLater = promisify(write);

/** Moving a process can wait for the kernel for several milliseconds, so it is done off the event loop. */
async function moveInto(folder: string, pid: number): Promise<void> {
  const list = openSync(join(folder, 'cgroup.procs'), 'w');
  try {
    await writeLater(list, String(pid));
  } finally {
    closeSync(list);
  }
}

function removeEmpty(folder: string): boolean {
  try {
    rmdirSync(folder);
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ENOENT';
  }
}

function removeTree(folder: string): boolean {
  if (removeEmpty(folder)) return true;
  try {
    for (const entry of readdirSync(folder, { withFileTypes: true }))
      if (entry.isDirectory()) removeTree(join(folder, entry.name));
  } catch {
    // Another process may be sweeping the same tree.
  }
  return removeEmpty(folder);
}

/** Empty cgroups are all that outlives a killed owner. */
export function sweepAbandonedCgroups(home: CgroupHome): void {
  for (const folder of distinctFolders(home))
    for (const name of readdirSync(folder).filter(isAbandoned)) removeTree(join(folder, name));
}
