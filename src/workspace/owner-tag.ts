import { randomInt } from 'node:crypto';
import { readlinkSync } from 'node:fs';
import { orUndefined } from '../domain/errors.js';
import { startTicksOf } from '../input/proc-files.js';

const pidNamespace = (): string => readlinkSync('/proc/self/ns/pid').replace(/\D/g, '');

/** A new name for something that a kill could leave behind. It says which process made it. */
export function ownedName(): string {
  return `rangefactory-${pidNamespace()}-${process.pid}-${startTicksOf('self')}-${randomInt(2 ** 47)}`;
}

/** Whether the process that made a name from `ownedName` could be seen from here, if it lived. */
export function isInSight(name: string): boolean {
  return name.startsWith(`rangefactory-${orUndefined(pidNamespace)}-`);
}

/** True for a name from `ownedName` whose process is gone. Another live process's names are never abandoned. */
export function isAbandoned(name: string): boolean {
  const [, namespace, pid, started] = /^rangefactory-(\d+)-(\d+)-(\d+)-\d+$/.exec(name) ?? [];
  return pid !== undefined && namespace === pidNamespace() && startTicksOf(pid) !== Number(started);
}
