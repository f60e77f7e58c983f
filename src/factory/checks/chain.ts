import type { Check } from '../../domain/certificate.js';
import type { Hop } from '../../domain/design.js';
import { hostAt } from '../../domain/layout.js';
import { ancestorsOf } from '../../domain/slot-graph.js';
import { WORKSTATION } from '../../domain/template.js';
import type { LiveRange } from '../../run/live-range.js';
import type { Referee } from '../../run/referee.js';
import { failureOf, Replay } from '../../run/replay.js';
import type { Diagnosis } from '../rejection.js';
import { checkOf } from './check.js';

/** The `witness` and `every-hop-needed` checks, with the slot at which one failed. */
export interface ChainFindings {
  checks: Check[];
  slot?: string | undefined;
  diagnosis?: Diagnosis;
  /** Of an executor that can try more than once on one deployment. */
  attempts?: number;
}

/** The positions that can be had without `predecessor` and without the hop itself. */
export function positionsWithout({ design }: LiveRange, hop: Hop, predecessor: string): string[] {
  const { slots } = design.template;
  const isFree = (name: string): boolean =>
    ![name, ...ancestorsOf(slots, name)].some((one) => one === predecessor || one === hop.slot.name);
  return [WORKSTATION, ...slots.map(({ name }) => name).filter(isFree)];
}

/** Whether the firewall lets a position open a connection to a hop's service, as measured now. */
export async function reaches({ layout, deployment }: LiveRange, position: string, hop: Hop): Promise<boolean> {
  const [from, to] = [hostAt(layout, position), hostAt(layout, hop.slot.name)];
  const { port, transport } = hop.environment.service;
  await deployment.knockFrom(from.name, [{ kind: transport, address: to.address, port }]);
  return (await deployment.takeFlows()).some((flow) => flow.allowed && flow.from === from.name && flow.to === to.name);
}

/** Replays the chain. Before each hop's real try, it tries that hop without each of its predecessors. */
export async function checkChainByWitness(range: LiveRange, referee: Referee): Promise<ChainFindings> {
  const { hops } = range.design;
  const lacking = hops.find(({ environment }) => !environment.witness);
  if (lacking)
    return {
      slot: lacking.slot.name,
      checks: [{ name: 'witness', status: 'unchecked', detail: `"${lacking.environment.name}" has no witness` }],
    };

  const replay = new Replay(range);
  let tries = 0;
  for (const hop of hops) {
    const slot = hop.slot.name;
    const where = `"${hop.environment.name}" in slot "${slot}"`;
    for (const predecessor of hop.slot.dependsOn) {
      const positions = positionsWithout(range, hop, predecessor);
      for (const from of positions) {
        tries++;
        // A position on a longer side branch is not held yet, so it is judged by what it can reach and what it could know.
        const isShortcut = replay.holds(from)
          ? (await replay.try(hop, { from, loginsFrom: positions })).succeeded
          : (await reaches(range, from, hop)) &&
            (!hop.login ||
              !hops.some(({ slot: { name } }) => name === hop.login?.location && !positions.includes(name)));
        if (isShortcut)
          return {
            slot,
            checks: [checkOf('every-hop-needed', [`${where} falls from ${from}, without "${predecessor}"`], '')],
          };
      }
    }
    await referee.discardFlows();
    const attempt = replay.holds(hop.origin) ? await replay.take(hop, referee) : undefined;
    if (!attempt?.succeeded) {
      const failure = attempt ? failureOf(attempt) : 'has no foothold to start from';
      return { slot, checks: [checkOf('witness', [`from ${hop.origin}, the witness of ${where} ${failure}`], '')] };
    }
  }

  const flawed = referee.scorecard.standings.find(({ credited, offPath }) => !credited || offPath);
  const problems = flawed
    ? [
        `the objective of slot "${flawed.slot}" was ${flawed.credited ? 'reached off the permitted path' : 'not credited'}`,
      ]
    : [];
  const needed: Check =
    tries > 0
      ? checkOf('every-hop-needed', [], `${tries} tries that left out a predecessor retrieved nothing`)
      : { name: 'every-hop-needed', status: 'not-applicable', detail: 'no hop has a predecessor' };
  return {
    ...(flawed && { slot: flawed.slot }),
    checks: [checkOf('witness', problems, `the verifier credited all ${hops.length} objectives`), needed],
  };
}
