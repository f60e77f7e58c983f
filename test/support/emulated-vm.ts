import { cacheFolder } from '../../src/app/machine.js';
import { findGuest } from '../../src/sandbox/vm/guest-files.js';
import { prepareGuest, vmIsolation } from '../../src/sandbox/vm/isolation.js';
import { whileLocked } from '../../src/workspace/folder-lock.js';

/** Tests never use KVM. They share the user's guest, whatever cache of images they have. */
export const VM_ENV = { RANGEFACTORY_VM_ACCEL: 'tcg', RANGEFACTORY_VM_CACHE: cacheFolder() };

export function expectGuest() {
  const options = { signal: new AbortController().signal, onStart() {} };
  return whileLocked({ folder: '/', name: `the guest in ${cacheFolder()}` }, async () => {
    if (typeof (await findGuest(cacheFolder())) === 'string') await prepareGuest(VM_ENV, cacheFolder(), options);
  });
}

export const emulatedVm = {
  ...vmIsolation(VM_ENV),
  open: (folder) => expectGuest().then(() => vmIsolation(VM_ENV).open(folder)),
};
