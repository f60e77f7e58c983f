import { messageOf } from '../../domain/errors.js';
import type { Isolation, MachineReport } from '../contract.js';
import { deployTrial } from '../trial-deployment.js';
import { fails, holds, judgeMachine, type MachineCheck } from './judge-machine.js';
import { NEEDS_LINUX } from './machine.js';
import { gatherFacts } from './machine-facts.js';

const TRIAL = 'trial deployment';

export async function checkMachine(open: Isolation['open'], cacheFolder: string): Promise<MachineReport> {
  const { platform } = process;
  if (platform !== 'linux') return reportOf([fails('platform', true, `${platform} is not Linux`, NEEDS_LINUX)]);
  const checks = [holds('platform', true, 'Linux'), ...judgeMachine(await gatherFacts())];
  const trial = reportOf(checks).ok
    ? await judgeTrial(open, cacheFolder)
    : fails(TRIAL, true, 'not tried', 'Mend the required checks above first.');
  return reportOf([...checks, trial]);
}

function reportOf(checks: MachineCheck[]): MachineReport {
  return { ok: checks.every(({ ok, required }) => ok || !required), checks };
}

async function judgeTrial(open: Isolation['open'], cacheFolder: string): Promise<MachineCheck> {
  try {
    await deployTrial(await open(cacheFolder));
    return holds(TRIAL, true, 'two hosts started in a sealed range, and its firewall allowed and denied as told');
  } catch (error) {
    return fails(
      TRIAL,
      true,
      messageOf(error),
      `Check that ${cacheFolder} is writable, on a local disk that allows programs to run, and that the kernel has these modules: overlay, veth, bridge, nf_tables, nft_ct, nft_limit, nft_reject_inet.`,
    );
  }
}
