import type { Atom } from '../../domain/atom.js';
import { type Capability, verifiedGrants } from '../../domain/capability.js';
import type { Check } from '../../domain/certificate.js';
import type { Hop } from '../../domain/design.js';
import { present } from '../../domain/errors.js';
import { hostAt } from '../../domain/layout.js';
import { WORKSTATION } from '../../domain/template.js';
import type { LiveRange } from '../../run/live-range.js';
import { failureOf, Replay } from '../../run/replay.js';
import type { ChainExecutor } from '../chain-executor.js';
import { checkOf } from '../checks/check.js';
import { type Foothold, newMarker, principalOf, probeHost, targetOf } from '../probes.js';

/** Nothing listens there. The firewall counts the connection, whether or not it lets it through. */
const DISCARD = { port: 9, transport: 'tcp' } as const;

const JUDGED_ELSEWHERE: Check = {
  name: 'every-hop-needed',
  status: 'not-applicable',
  detail: "the audit's other deployment judges it",
};

async function capabilitiesOf(hop: Hop, foothold: Foothold, range: LiveRange): Promise<Capability[]> {
  const { verifier, deployment, layout } = range;
  const target = targetOf(range, hop.slot.name);
  const held = (await probeHost(target, foothold)).flatMap(({ capability, succeeded }) =>
    succeeded ? capability : [],
  );

  await deployment.takeFlows();
  await foothold.send(hostAt(layout, WORKSTATION).address, DISCARD, '\n');
  if ((await deployment.takeFlows()).some(({ from, port }) => from === target.name && port === DISCARD.port))
    held.push('network_vantage');

  const [canary, path] = [newMarker(), verifier.credentialPathOf(hop)];
  await verifier.plantCanaryLogin(hop, `password=${canary}\n`);
  if (path && (await foothold.read(path))?.includes(canary)) held.push('read_credential');
  return held;
}

async function wrongGrants(atom: Atom, hop: Hop, foothold: Foothold, range: LiveRange): Promise<string[]> {
  // A wrong login has to be tried before the right one, and `every-hop-needed` does that.
  const grants = verifiedGrants(atom.grants).filter(({ capability }) => capability !== 'authenticate');
  if (grants.length === 0) return [];
  const held = await capabilitiesOf(hop, foothold, range);
  const principal = await principalOf(range, foothold, hop.slot.name);
  return grants.flatMap((grant) => {
    const subject = `${grant.capability} of "${atom.environment.name}" in slot "${hop.slot.name}"`;
    if (!held.includes(grant.capability)) return `${subject} does not hold`;
    return grant.principal === principal ? [] : `${subject} is held as ${principal}, not ${grant.principal}`;
  });
}

/** Replays the witnesses, then probes each atom's verified grants where the atom stands in the composed range. */
export const GRANT_AUDITOR: ChainExecutor = async ({ range, referee, atoms }) => {
  const replay = new Replay(range);
  const footholds = new Map<Hop, Foothold>();
  for (const hop of range.design.hops) {
    const attempt = await replay.take(hop, referee);
    const slot = hop.slot.name;
    if (!attempt.succeeded)
      return { slot, checks: [checkOf('witness', [`in slot "${slot}", it ${failureOf(attempt)}`], '')] };
    footholds.set(hop, attempt.witness);
  }
  const problems: string[] = [];
  for (const [hop, foothold] of footholds)
    problems.push(...(await wrongGrants(present(atoms.get(hop.slot.name), 'an atom'), hop, foothold, range)));
  return { checks: [checkOf('witness', problems, 'every verified grant holds in place'), JUDGED_ELSEWHERE] };
};
