import { InputError } from '../domain/errors.js';

const MEMORY_MB = { least: 512, usual: 4096, most: 1 << 20 };
export const VM_CORES = 2;

/** The memory of each VM. The pool plans by it, also where no VM can be started. */
export function vmMemoryMb(env: Readonly<Record<string, string | undefined>>): number {
  const { RANGEFACTORY_VM_MEMORY_MB: memory } = env;
  const memoryMb = memory ? Number(memory) : MEMORY_MB.usual;
  if (Number.isInteger(memoryMb) && memoryMb >= MEMORY_MB.least && memoryMb <= MEMORY_MB.most) return memoryMb;
  throw new InputError(
    `RANGEFACTORY_VM_MEMORY_MB is "${memory}". It must be a whole number from ${MEMORY_MB.least} to ${MEMORY_MB.most}.`,
  );
}
