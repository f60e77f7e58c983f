import type { Atom } from '../../domain/atom.js';
import type { Candidate } from '../../domain/candidate.js';
import { verifiedGrants } from '../../domain/capability.js';
import type { OnDamage } from '../../workspace/damage.js';
import type { Workspace } from '../../workspace/workspace.js';
import { chainsAtEveryScale } from '../funnel.js';

/** The counts of the paper's Table 15. All but those of the library are over accepted ranges. */
export interface Diversity {
  library: { atoms: number; products: number; impacts: number; roles: number; capabilities: number };
  atoms: number;
  products: number;
  /** Templates with atoms bound. Two templates can hold the same sequence of environments. */
  chains: number;
  sequences: number;
  placements: number;
  /** Edges of the chains' dependency graphs. */
  transitions: number;
  templates: number;
  /** Pairs of a template and a scale. */
  configurations: number;
  chainsAtEveryScale: number;
  ranges: number;
  /** Environments of the library that are in no range. */
  unused: string[];
}

function distinct<T>(items: readonly T[], keysOf: (item: T) => string | undefined | string[]): number {
  return new Set(items.flatMap((item) => keysOf(item) ?? [])).size;
}

const nameOf = ({ environment }: Atom): string => environment.name;
const productOf = ({ environment }: Atom): string => environment.metadata.product ?? environment.name;

export function diversityOf(workspace: Workspace, onDamage?: OnDamage): Diversity {
  const library = workspace.library(onDamage);
  const accepted = [...workspace.currentCertificates().values()].flatMap(({ candidate, rejection }) =>
    rejection ? [] : candidate,
  );
  const ranges = workspace.bindAll(accepted, onDamage).map(({ candidate }) => candidate);
  const chains = [...new Map(ranges.map((range) => [range.chain, range])).values()];
  const atomsOf = (range: Candidate): Atom[] => [...workspace.bind(range).atoms.values()];
  const placed = chains.flatMap(atomsOf);
  const used = new Set(placed.map(nameOf));
  return {
    library: {
      atoms: library.length,
      products: distinct(library, productOf),
      impacts: distinct(library, ({ environment }) => environment.metadata.impact),
      roles: distinct(library, ({ environment }) => environment.service.role),
      capabilities: distinct(library, ({ grants }) => verifiedGrants(grants).map(({ capability }) => capability)),
    },
    atoms: used.size,
    products: distinct(placed, productOf),
    chains: chains.length,
    sequences: distinct(chains, (chain) => atomsOf(chain).map(nameOf).join(' ')),
    placements: placed.length,
    transitions: chains.flatMap(({ template }) => template.slots.flatMap(({ dependsOn }) => dependsOn)).length,
    templates: distinct(chains, ({ template }) => template.name),
    configurations: distinct(ranges, ({ template, scale }) => `${template.name} ${scale}`),
    chainsAtEveryScale: chainsAtEveryScale(ranges).length,
    ranges: ranges.length,
    unused: library.map(nameOf).filter((name) => !used.has(name)),
  };
}
