import { messageOf } from '../../domain/errors.js';
import { fails, holds, judgeMachine, type MachineCheck } from '../container/judge-machine.js';
import { gatherFacts } from '../container/machine-facts.js';
import type { MachineReport, Sandbox } from '../contract.js';
import { findProgram, VM_PACKAGE_OF } from '../programs.js';
import { deployTrial } from '../trial-deployment.js';
import { expectGuestArchitecture, findGuest } from './guest-files.js';
import { type Variables, vmSettings } from './settings.js';

const TRIAL = 'trial deployment in a VM';
const PREPARE = 'Run "rangefactory vm prepare".';

/** `look` gives what it found, and an error of its own says how to mend it. */
async function check(name: string, detail: string, look: () => string | Promise<string>): Promise<MachineCheck> {
  try {
    return holds(name, true, await look());
  } catch (error) {
    return fails(name, true, detail, messageOf(error));
  }
}

async function judgeGuest(guestCache: string): Promise<MachineCheck> {
  const guest = await findGuest(guestCache);
  if (guest === 'absent') return fails('guest', true, 'it has not been assembled', PREPARE);
  if (guest === 'damaged') return fails('guest', true, 'its files do not match their digest', PREPARE);
  return holds('guest', true, guest.digest);
}

/** Images are unpacked in namespaces on this machine, so a VM needs all that `container` does. */
export async function checkVmMachine(
  env: Variables,
  { guestCache, open }: { guestCache: string; open(): Promise<Sandbox> },
): Promise<MachineReport> {
  const platform = await check('platform', `${process.platform} on ${process.arch}`, () => {
    expectGuestArchitecture();
    return 'Linux on x86-64';
  });
  if (!platform.ok) return { ok: false, checks: [platform] };
  const checks = [
    platform,
    ...judgeMachine(await gatherFacts()),
    ...Object.entries(VM_PACKAGE_OF).map(([name, source]) => {
      const path = findProgram(name);
      return path ? holds(name, true, path) : fails(name, true, 'not installed', `Install the package ${source}.`);
    }),
    await check('accelerator', 'none can be used', () =>
      vmSettings(env).accelerator === 'kvm' ? 'KVM' : 'software emulation, as RANGEFACTORY_VM_ACCEL asks',
    ),
    await judgeGuest(guestCache),
  ];
  const isMet = (): boolean => checks.every(({ ok, required }) => ok || !required);
  const trial = async (): Promise<string> => {
    await deployTrial(await open());
    return 'two hosts started in a sealed range, and its firewall allowed and denied as told';
  };
  checks.push(
    isMet()
      ? await check(TRIAL, 'it failed', trial)
      : fails(TRIAL, true, 'not tried', 'Mend the required checks above first.'),
  );
  return { ok: isMet(), checks };
}
