import { basename, resolve } from 'node:path';
import type { PruneReason } from '../../composer/misfit.js';
import { verifiedGrants } from '../../domain/capability.js';
import { byText, grouped } from '../../domain/grouped.js';
import { funnelOf } from '../../factory/funnel.js';
import { diversityOf } from '../../factory/studies/diversity.js';
import { pendingRuns } from '../../report/pending-runs.js';
import { namedElsewhere } from '../../workspace/damage.js';
import { runIndexOf } from '../../workspace/index/run-index.js';
import { CONSTRUCTION_FOLDERS, untilChanged } from '../../workspace/revision.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { LibraryEntry, Overview } from './shapes.js';

const MEANINGS: Record<string, string> = {
  duplicate: 'Another slot holds the environment.',
  service: 'The slot does not accept its protocol, role or port.',
  outputs: 'It lacks a verified grant that the slot must give.',
  policy: 'Policy does not let the origin reach its service.',
  origin: "The slot's objective does not permit the origin.",
  capability: 'The origin lacks a capability that it requires.',
  principal: 'The origin holds a capability as another principal.',
  tools: "The origin lacks the guide's tools.",
  callback: 'The target cannot call back to the origin.',
  material: 'Its material cannot be placed on the origin.',
  incompatibility: 'The same pairing has failed before.',
  asset: 'Its login is not available, or the slot needs one that it does not use.',
} satisfies Record<PruneReason, string>;

function libraryOf(workspace: Workspace, rangeIds: readonly string[]): LibraryEntry[] {
  const placed = rangeIds.flatMap((id) => [...workspace.bind(workspace.candidates.get(id)).atoms.values()]);
  const placements = grouped(placed, ({ environment }) => environment.name);
  const atoms = new Map(workspace.library().map((atom) => [atom.id, atom]));
  return Array.from(workspace.atomizations.all(), ({ id, atom: atomId, failure = null }) => {
    const atom = atoms.get(atomId ?? '');
    return {
      environment: id,
      atom: atom?.id ?? null,
      failure,
      protocol: atom?.environment.service.protocol ?? null,
      role: atom?.environment.service.role ?? null,
      executor: atom?.executor ?? null,
      capabilities: [...new Set(verifiedGrants(atom?.grants ?? []).map(({ capability }) => capability))],
      ranges: placements.get(id)?.length ?? 0,
    };
  });
}

function constructionOf(workspace: Workspace): Omit<Overview, 'workspace' | 'runs' | 'experiments'> {
  const funnel = funnelOf(workspace);
  const certificates = [...workspace.currentCertificates().values()];
  const classes = certificates.flatMap(({ rejection }) => rejection?.class ?? []);
  return {
    funnel,
    pruning: Object.entries(funnel.composition?.prunedFor ?? {})
      .flatMap(([reason, proposals]) => (proposals > 0 ? { reason, meaning: MEANINGS[reason] ?? '', proposals } : []))
      .sort((a, b) => b.proposals - a.proposals),
    rejections: Array.from(
      grouped(classes, (name) => name),
      ([name, { length }]) => ({ class: name, candidates: length }),
    ).sort((a, b) => b.candidates - a.candidates),
    coverage: diversityOf(workspace),
    library: libraryOf(
      workspace,
      certificates.flatMap(({ candidate, rejection }) => (rejection ? [] : candidate)),
    ),
  };
}

/** Gives the present overview at each call, and reads again only the records that have changed kind by kind. */
export function overviews(workspace: Workspace): () => Overview {
  const construction = untilChanged(workspace, CONSTRUCTION_FOLDERS, () => constructionOf(workspace));
  const pending = untilChanged(
    workspace,
    ['plans', 'runs', 'controls'],
    () => new Map(Object.entries(pendingRuns(workspace, namedElsewhere))),
  );
  return () => {
    const { origin, experiment } = runIndexOf(workspace).facets({}, ['origin', 'experiment']);
    const from = (name: string): number => origin.find(({ value }) => value === name)?.runs ?? 0;
    const [done, planned] = [new Map(experiment.map(({ value, runs }) => [value, runs])), pending()];
    return {
      workspace: basename(resolve(workspace.folder)),
      ...construction(),
      runs: { own: from('own'), imported: from('imported') },
      experiments: [...new Set([...done.keys(), ...planned.keys()])]
        .sort(byText)
        .map((name) => ({ name, runs: done.get(name) ?? 0, pending: planned.get(name) ?? 0 })),
    };
  };
}
