import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { syntheticAtom, syntheticIncompatibility, syntheticTemplate } from '../../test/support/synthetic-library.js';
import type { Atom } from '../domain/atom.js';
import { type Binding, type Incompatibility, STRATEGIES, type Strategy } from '../domain/candidate.js';
import { CAPABILITIES, type Capability } from '../domain/capability.js';
import { permits } from '../domain/policy.js';
import { ancestorsOf, inDependencyOrder } from '../domain/slot-graph.js';
import type { Slot, Template } from '../domain/template.js';
import { type Random, seededRandom, shuffled } from '../hashing/seeded-random.js';
import { bindChain } from './candidate.js';
import { compose } from './compose.js';
import { productsOf } from './counting/condition-tables.js';
import { countByFrontier } from './counting/count-by-frontier.js';
import { countByOverlap } from './counting/count-by-overlap.js';
import { explain } from './explain.js';
import { screen } from './prune.js';
import { spaceOf } from './space.js';

interface World {
  template: Template;
  atoms: Atom[];
  incompatibilities: Incompatibility[];
}
type Assignment = Record<string, Atom>;

function randomWorld(random: Random, slotCount: number, atomCount: number): World {
  const chance = (p: number): boolean => random() < p;
  const pick = <T>(items: readonly T[]): T => items[Math.floor(random() * items.length)] as T;
  const some = <T>(items: readonly T[], p: number): T[] => items.filter(() => chance(p));
  const sometimes = <T>(p: number, value: T): T | undefined => (chance(p) ? value : undefined);

  const atoms = Array.from({ length: atomCount }, (_, revision) => {
    const atom = syntheticAtom(`env-${revision > 0 && chance(0.15) ? revision - 1 : revision}`, {
      revision,
      service: {
        protocol: pick(['http', 'http', 'ssh']),
        port: pick([80, 80, 22]),
        role: pick(['web', 'api'] as const),
      },
      grants: some(CAPABILITIES, 0.65),
      tools: some(['curl', 'tar'], 0.6),
      requires: some(CAPABILITIES, 0.07),
      requiresPrincipal: sometimes(0.15, pick(['root', 'app'])),
      requiresTools: some(['curl', 'tar'], 0.12),
      callbackPort: sometimes(0.12, 9000),
      footholdMaterial: chance(0.2),
      credential: chance(0.3),
    });
    for (const grant of atom.grants) {
      grant.principal = pick(['root', 'app']);
      if (chance(0.1)) grant.evidenceLevel = pick(['declared', 'inferred'] as const);
    }
    return atom;
  });

  const names = Array.from({ length: slotCount }, (_, i) => `s${i}`);
  const graph = names.map((name, i) => ({ name, dependsOn: shuffled(some(names.slice(0, i), 0.65), random) }));
  const assets = graph.flatMap(({ name }) =>
    some(['a', 'b'], 0.6).map((suffix) => ({
      name: `${name}-${suffix}`,
      owner: name,
      location: pick(['given', ...ancestorsOf(graph, name), ...ancestorsOf(graph, name)]),
      readableBy: sometimes(0.4, [pick(['root', 'app'])]),
      variants: [
        { name: 'url', protocols: ['http'], text: '{{secret}}' },
        ...some([{ name: 'plain', text: '{{secret}}' }], 0.7),
      ],
    })),
  );
  const slots = graph.map((slot) => ({
    ...slot,
    accepts: {
      protocols: sometimes(0.1, ['http']),
      ports: sometimes(0.1, [80]),
      roles: sometimes(0.1, ['api' as const]),
    },
    outputs: some(CAPABILITIES, 0.03),
    requiredAssets: some(assets.filter(({ owner }) => owner === slot.name).slice(-1), 0.1).map(({ name }) => name),
  }));
  const positions = (name: string): string[] => [...ancestorsOf(graph, name), 'workstation'];
  const template = syntheticTemplate('random', shuffled(slots, random), {
    assets,
    policy: graph.flatMap(({ name, dependsOn }) =>
      positions(name).flatMap((from) => [
        ...some(
          [{ from, to: pick([name, `${name}-zone`]), ports: sometimes(0.15, [80]) }],
          dependsOn.length === 0 || dependsOn.includes(from) ? 0.97 : 0.2,
        ),
        ...some([{ from: name, to: from, ports: [9000] }], 0.5),
      ]),
    ),
    objectives: some(names, 0.1).map((slot) => ({ slot, origins: [pick(positions(slot))] })),
  });
  const incompatibilities = Array.from({ length: pick([0, 3, 12]) }, () =>
    syntheticIncompatibility(template, pick(names), pick(atoms), sometimes(0.8, pick(atoms))),
  );
  return { template, atoms, incompatibilities };
}

/** The rules of docs/building-chains.md, applied to one hop. It shares no code with the composer. */
function hop(world: World, strategy: Strategy, slot: Slot, chain: Assignment): Binding | 'unchecked' | undefined {
  const { template } = world;
  const atom = chain[slot.name] as Atom;
  const { service, access, materials } = atom.environment;
  const { protocols, roles, ports } = slot.accepts;
  if (strategy === 'random') return 'unchecked';
  if (protocols?.includes(service.protocol) === false || roles?.includes(service.role) === false) return undefined;
  if (ports?.includes(service.port) === false) return undefined;
  if (strategy === 'metadata') return 'unchecked';

  const verified = (of: Atom) => of.grants.filter((grant) => grant.evidenceLevel === 'verified');
  if (!slot.outputs.every((output) => verified(atom).some((grant) => grant.capability === output))) return undefined;
  const has = (position: string, capability: Capability, who?: string): boolean =>
    position === 'workstation'
      ? !['read_credential', 'authenticate'].includes(capability) && (who ?? 'root') === 'root'
      : verified(chain[position] as Atom).some(
          (grant) =>
            (who ?? grant.principal) === grant.principal &&
            (grant.capability === capability ||
              (grant.capability === 'execute_command' && ['read_file', 'network_vantage'].includes(capability))),
        );

  let asset: Binding['asset'];
  if (atom.privilegesRequired === 'credential') {
    for (const { name, owner, location, readableBy, variants } of template.assets) {
      const variant = variants.find((v) => !v.protocols || v.protocols.includes(service.protocol));
      if (asset || !variant || owner !== slot.name || slot.requiredAssets.some((required) => required !== name))
        continue;
      if (location === 'given' || (readableBy ?? [undefined]).some((who) => has(location, 'read_credential', who))) {
        asset = { name, variant: variant.name };
      }
    }
    if (!asset) return undefined;
  } else if (slot.requiredAssets.length > 0) return undefined;

  const { tools, callback } = atom.guide.requirements;
  const target = { groups: [slot.zone, slot.name], service };
  for (const origin of [...ancestorsOf(template.slots, slot.name), 'workstation']) {
    const source = { groups: [origin === 'workstation' ? 'outside' : `${origin}-zone`, origin] };
    const uses = new Set<Capability>(['network_vantage', ...access.requires]);
    if (!permits(template.policy, source, target, service)) continue;
    if (template.objectives.some((o) => o.slot === slot.name && o.origins?.includes(origin) === false)) continue;
    if (![...uses].every((capability) => has(origin, capability, access.principal))) continue;
    if (tools.length > 0 || callback) uses.add('execute_command');
    if (materials.length > 0) uses.add(has(origin, 'write_file') ? 'write_file' : 'execute_command');
    if (strategy === 'full') {
      if (![...uses].every((capability) => has(origin, capability))) continue;
      if (origin !== 'workstation' && !tools.every((tool) => chain[origin]?.tools.includes(tool))) continue;
      if (callback && !permits(template.policy, target, source, { port: callback.port, transport: 'tcp' })) continue;
      const after = chain[origin]?.id;
      if (world.incompatibilities.some((r) => r.slot === slot.name && r.atom === atom.id && r.after === after))
        continue;
    }
    const offered = CAPABILITIES.filter((capability) => uses.has(capability) && has(origin, capability));
    return { slot: slot.name, atom: atom.id, origin, uses: offered, ...(asset && { asset }) };
  }
  return undefined;
}

/** Every assignment of different environments to the slots, whether it fits or not. */
function assignments(atoms: Atom[], [slot, ...rest]: Slot[]): Assignment[] {
  if (!slot) return [{}];
  return atoms.flatMap((atom) =>
    assignments(
      atoms.filter((other) => other.environment.name !== atom.environment.name),
      rest,
    ).map((others) => ({ [slot.name]: atom, ...others })),
  );
}

function bruteForce(world: World, strategy: Strategy, slots = inDependencyOrder(world.template.slots)): Assignment[] {
  return assignments(world.atoms, slots).filter((chain) => slots.every((slot) => hop(world, strategy, slot, chain)));
}

const worlds = fc
  .tuple(fc.noBias(fc.nat()), fc.noBias(fc.integer({ min: 1, max: 5 })), fc.noBias(fc.integer({ min: 3, max: 7 })))
  .map(([seed, slots, atoms]) => randomWorld(seededRandom(seed), slots, atoms));

function composeAll({ template, ...rest }: World, strategy: Strategy, limit = 10_000) {
  return compose({ ...rest, templates: [template], strategy, limit, scales: ['none'], seed: 7 });
}

describe('on random libraries and slot graphs', () => {
  it.each(STRATEGIES)('%s composes exactly what brute force does', (strategy) => {
    const checked = strategy === 'full' || strategy === 'capability';
    let deepWorlds = 0;
    fc.assert(
      fc.property(worlds, (world) => {
        const slots = inDependencyOrder(world.template.slots);
        const expected = bruteForce(world, strategy).map((chain) =>
          slots.map((slot) => (checked ? hop(world, strategy, slot, chain) : chain[slot.name]?.id)),
        );
        const { compatible, candidates, proposals, passed, pruned } = composeAll(world, strategy);
        const actual = candidates.map(({ bindings }) => bindings.map((binding) => (checked ? binding : binding.atom)));
        const sorted = (chains: unknown[]): string[] => chains.map((chain) => JSON.stringify(chain)).sort();
        expect(compatible).toBe(BigInt(expected.length));
        expect(sorted(actual)).toEqual(sorted(expected));
        expect(Object.values(pruned).reduce((sum, count) => sum + count, passed)).toBe(proposals);
        if (expected.length > 0 && slots.length > 3) deepWorlds++;
      }),
      { seed: 1, numRuns: checked ? 300 : 30 },
    );
    expect(deepWorlds).toBeGreaterThan(checked ? 20 : 2);
  });

  it('both ways of counting agree with brute force', () => {
    let withSeveralSources = 0;
    fc.assert(
      fc.property(worlds, (world) => {
        const { passed } = screen(spaceOf({ ...world, strategy: 'full' }, () => world.atoms));
        const expected = BigInt(bruteForce(world, 'full').length);
        expect(countByFrontier(passed, 1e9)).toBe(expected);
        if (passed.some(({ options }) => options.length === 0)) return;
        expect(countByOverlap(passed, () => {})).toBe(expected);
        const writtenOut = productsOf(passed, 0);
        expect(countByOverlap(passed, () => {}, writtenOut)).toBe(expected);
        if (writtenOut.length > 1 && expected > 0n) withSeveralSources++;
      }),
      { seed: 2, numRuns: 300 },
    );
    expect(withSeveralSources).toBeGreaterThan(5);
  });

  it('the two ways of counting agree on libraries too large to list', () => {
    let nonEmpty = 0;
    for (let seed = 0; seed < 12; seed++) {
      const world = randomWorld(seededRandom(seed), 3 + (seed % 2), seed % 2 ? 36 : 90);
      const { passed } = screen(spaceOf({ ...world, strategy: 'full' }, () => world.atoms));
      const { compatible } = composeAll(world, 'full', 0);
      expect(compatible).toBe(countByFrontier(passed, 1e10));
      if (compatible > 1000n) nonEmpty++;
    }
    expect(nonEmpty).toBeGreaterThan(6);
  });

  it('every selected chain covers a new slot-atom pair, for as long as one is left', () => {
    fc.assert(
      fc.property(worlds, (world) => {
        const pairs = bruteForce(world, 'full').flatMap((chain) =>
          Object.entries(chain).map(([slot, { id }]) => slot + id),
        );
        const uncovered = new Set(pairs);
        for (const { bindings } of composeAll(world, 'full', uncovered.size).candidates) {
          const before = uncovered.size;
          for (const { slot, atom } of bindings) uncovered.delete(slot + atom);
          expect(uncovered.size).toBeLessThan(Math.max(1, before));
        }
        expect(uncovered.size).toBe(0);
      }),
      { seed: 3, numRuns: 200 },
    );
  });

  it('bindChain accepts the assignments that brute force does', () => {
    fc.assert(
      fc.property(worlds, ({ template, atoms }) => {
        const slots = inDependencyOrder(template.slots);
        for (const chain of shuffled(assignments(atoms, slots), seededRandom(0)).slice(0, 30)) {
          const hops = slots.map((slot) => hop({ template, atoms, incompatibilities: [] }, 'full', slot, chain));
          expect(bindChain(template, new Map(Object.entries(chain)))).toMatchObject(
            hops.every(Boolean)
              ? { ok: true, bindings: hops }
              : { ok: false, slot: slots[hops.indexOf(undefined)]?.name },
          );
        }
      }),
      { seed: 4, numRuns: 100 },
    );
  });

  it('explain finds a prefix whenever there is one, and a reason whenever there is none', () => {
    fc.assert(
      fc.property(worlds, (world) => {
        for (const { name } of world.template.slots) {
          const lineage = [name, ...ancestorsOf(world.template.slots, name)];
          const chains = bruteForce(
            world,
            'full',
            world.template.slots.filter((slot) => lineage.includes(slot.name)),
          );
          for (const atom of world.atoms) {
            const explanation = explain({ ...world, slot: name, atom });
            expect(explanation.fits).toBe(chains.some((chain) => chain[name] === atom));
            if (!explanation.fits) expect(explanation.misfits).not.toEqual([]);
          }
        }
      }),
      { seed: 5, numRuns: 100 },
    );
  });
});
