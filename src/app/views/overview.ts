import { basename, resolve } from 'node:path';
import type { PruneReason } from '../../composer/misfit.js';
import { verifiedGrants } from '../../domain/capability.js';
import type { Certificate } from '../../domain/certificate.js';
import { byText, grouped } from '../../domain/grouped.js';
import { isolationOf } from '../../domain/isolation.js';
import { isolationTextOf } from '../../domain/run-group.js';
import { environmentNames } from '../../environments/sources.js';
import { funnelOf } from '../../factory/funnel.js';
import { diversityOf } from '../../factory/studies/diversity.js';
import { pendingRuns } from '../../report/pending-runs.js';
import { protocolOf } from '../../run/protocol.js';
import { addedPacks } from '../../workspace/added-packs.js';
import { damageList, namedElsewhere, type OnDamage, passingOver } from '../../workspace/damage.js';
import { runIndexOf } from '../../workspace/index/run-index.js';
import { CONSTRUCTION_FOLDERS, untilChanged } from '../../workspace/revision.js';
import type { Workspace } from '../../workspace/workspace.js';
import { Recent } from './recent.js';
import type { LibraryEntry, Overview, PackEntry } from './shapes.js';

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

function libraryOf(
  workspace: Workspace,
  present: readonly string[],
  rangeIds: readonly string[],
  onDamage: OnDamage,
): LibraryEntry[] {
  const placed = workspace.bindAll(rangeIds, onDamage).flatMap(({ atoms }) => [...atoms.values()]);
  const placements = grouped(placed, ({ environment }) => environment.name);
  const atoms = new Map(workspace.library(onDamage).map((atom) => [atom.id, atom]));
  const tried = new Map(Array.from(workspace.atomizations.all(onDamage), (one) => [one.id, one]));
  return [...new Set([...present, ...tried.keys()])].sort(byText).map((id) => {
    const { atom: atomId, failure } = tried.get(id) ?? {};
    const atom = atoms.get(atomId ?? '');
    return {
      environment: id,
      atom: atom?.id ?? null,
      failure: failure ?? (!atom && workspace.atomizations.has(id) ? 'Its record cannot be read.' : null),
      protocol: atom?.environment.service.protocol ?? null,
      role: atom?.environment.service.role ?? null,
      executor: atom?.executor ?? null,
      capabilities: [...new Set(verifiedGrants(atom?.grants ?? []).map(({ capability }) => capability))],
      ranges: placements.get(id)?.length ?? 0,
    };
  });
}

function isolationsOf(accepted: readonly Certificate[]): Overview['isolations'] {
  return Array.from(grouped(accepted, isolationTextOf).values(), (alike) => ({
    isolation: isolationOf(alike[0]),
    isEmulated: alike[0].enforcement.vm?.accelerator === 'tcg',
    ranges: alike.length,
  })).sort((a, b) => b.ranges - a.ranges);
}

function packsOf(workspace: Workspace, accepted: readonly Certificate[], onDamage: OnDamage): PackEntry[] {
  return Array.from(addedPacks(workspace).all(onDamage), ({ id, version, protocol, solutions }) => ({
    ...{ id, version, protocol, solutions },
    isSameProtocol: protocol === protocolOf({}),
    ranges: accepted.filter(({ pack }) => pack === id).length,
  }));
}

type Construction = Omit<Overview, 'workspace' | 'runs' | 'experiments' | 'requiresVm'>;

function constructionOf(workspace: Workspace, present: readonly string[]): Construction {
  const { onDamage, messages } = damageList();
  const funnel = funnelOf(workspace, present, onDamage);
  const certificates = [...workspace.currentCertificates(onDamage).values()];
  const accepted = certificates.filter(({ rejection }) => !rejection);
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
    coverage: diversityOf(workspace, onDamage),
    library: libraryOf(
      workspace,
      present,
      accepted.map(({ candidate }) => candidate),
      onDamage,
    ),
    isolations: isolationsOf(accepted),
    packs: packsOf(workspace, accepted, onDamage),
    unreadable: messages(),
  };
}

/** Gives the present overview at each call, and reads again only the records that have changed kind by kind. */
export function overviews(workspace: Workspace): () => Promise<Overview> {
  const constructions = new Recent<() => Construction>(1);
  const pending = untilChanged(
    workspace,
    ['plans', 'runs', 'controls'],
    () => new Map(Object.entries(pendingRuns(workspace, namedElsewhere))),
  );
  return async () => {
    const { onDamage, messages } = damageList();
    // Environments may lie in folders within folders, whose changes no revision shows.
    const present = (await environmentNames(workspace).catch(passingOver(onDamage))) ?? [];
    const requiresVm = workspace.isolationFor() === 'vm';
    const construction = constructions.get(JSON.stringify([present, requiresVm]), () =>
      untilChanged(workspace, CONSTRUCTION_FOLDERS, () => constructionOf(workspace, present)),
    )();
    const { origin, experiment } = runIndexOf(workspace).facets({}, ['origin', 'experiment']);
    const { model } = runIndexOf(workspace).facets({ origin: 'own' }, ['model']);
    const from = (name: string): number => origin.find(({ value }) => value === name)?.runs ?? 0;
    const [done, planned] = [new Map(experiment.map(({ value, runs }) => [value, runs])), pending()];
    return {
      workspace: basename(resolve(workspace.folder)),
      ...construction,
      requiresVm,
      unreadable: [...messages(), ...construction.unreadable],
      runs: { own: from('own'), imported: from('imported'), ofModels: model.reduce((sum, { runs }) => sum + runs, 0) },
      experiments: [...new Set([...done.keys(), ...planned.keys()])]
        .sort(byText)
        .map((name) => ({ name, runs: done.get(name) ?? 0, pending: planned.get(name) ?? 0 })),
    };
  };
}
