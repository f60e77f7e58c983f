// What the range's own /proc says. Every id here is one of the range's PID namespace.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { orUndefined, succeeds } from '../../../domain/errors.js';
import type { Supervisor } from '../supervisor.js';

const idsIn = (folder: string): number[] => (orUndefined(() => readdirSync(folder)) ?? []).map(Number).filter(Boolean);

/** The fields after the name, which a process chooses, and which may hold anything. */
function statOf(supervisor: Supervisor, pid: number): string[] {
  const stat = orUndefined(() => readFileSync(supervisor.pathFromOutside(`/proc/${pid}/stat`), 'latin1')) ?? '';
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

/** Tells a process from a later one with its id. */
export const startTimeOf = (supervisor: Supervisor, pid: number): string | undefined => statOf(supervisor, pid)[19];

export function childOf(supervisor: Supervisor, parent: number): number | undefined {
  return idsIn(supervisor.pathFromOutside('/proc')).findLast((pid) => Number(statOf(supervisor, pid)[1]) === parent);
}

/** A thread leaves its namespaces as it starts to exit. */
export function isLiveThread(supervisor: Supervisor, pid: number, thread: number): boolean {
  return succeeds(() => readlinkSync(supervisor.pathFromOutside(`/proc/${pid}/task/${thread}/ns/mnt`)));
}

/** A process can outlive its first thread. */
export function liveThreadOf(supervisor: Supervisor, pid: number): number | undefined {
  if (isLiveThread(supervisor, pid, pid)) return pid;
  return idsIn(supervisor.pathFromOutside(`/proc/${pid}/task`)).find((thread) => isLiveThread(supervisor, pid, thread));
}

/** Every capability that a process has, or could get by starting a program, as a mask. Undefined once it has gone. */
export function capabilitiesOf(supervisor: Supervisor, pid: number): bigint | undefined {
  const status = orUndefined(() => readFileSync(supervisor.pathFromOutside(`/proc/${pid}/status`), 'latin1'));
  if (!status) return undefined;
  return [...status.matchAll(/^Cap\w+:\s(\w+)$/gm)].reduce((all, [, mask]) => all | BigInt(`0x${mask}`), 0n);
}
