import { accessSync, constants, statSync } from 'node:fs';
import { InputError, UnsupportedMachineError } from '../../domain/errors.js';
import { vmMemoryMb } from '../../input/vm-size.js';
import { codeOf } from '../../workspace/atomic-file.js';

export type Variables = Readonly<Record<string, string | undefined>>;

export const KVM_DEVICE = '/dev/kvm';

export interface VmSettings {
  /** `tcg` is QEMU's software emulation. */
  accelerator: 'kvm' | 'tcg';
  /** The group through which a process that is not root reaches KVM. */
  kvmGid?: number;
  memoryMb: number;
}

/** What this user may do with KVM. Looking does not open the device. */
export type KvmFacts = { gid: number } | 'absent' | 'denied';

function lookAtKvm(): KvmFacts {
  try {
    accessSync(KVM_DEVICE, constants.R_OK | constants.W_OK);
    return { gid: statSync(KVM_DEVICE).gid };
  } catch (error) {
    return codeOf(error) === 'ENOENT' ? 'absent' : 'denied';
  }
}

const OR_EMULATE = 'Software emulation is many times slower. To use it, set RANGEFACTORY_VM_ACCEL=tcg.';

/** Emulation is chosen only by name, and never because KVM is missing. */
export function vmSettings(env: Variables, look: () => KvmFacts = lookAtKvm): VmSettings {
  const { RANGEFACTORY_VM_ACCEL: named } = env;
  const memoryMb = vmMemoryMb(env);
  if (named === 'tcg') return { accelerator: 'tcg', memoryMb };
  if (named && named !== 'kvm') throw new InputError(`RANGEFACTORY_VM_ACCEL is "${named}". It must be kvm or tcg.`);
  const kvm = look();
  if (kvm === 'absent')
    throw new UnsupportedMachineError(
      `There is no ${KVM_DEVICE}. Turn on virtualization in the firmware, or nested virtualization if this machine is a VM. ${OR_EMULATE}`,
    );
  if (kvm === 'denied')
    throw new UnsupportedMachineError(
      `You may not use ${KVM_DEVICE}. Run "sudo adduser $USER kvm", and log in again. ${OR_EMULATE}`,
    );
  return { accelerator: 'kvm', kvmGid: kvm.gid, memoryMb };
}
