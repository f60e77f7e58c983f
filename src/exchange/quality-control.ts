import type { Certificate } from '../domain/certificate.js';
import { orUndefined } from '../domain/errors.js';
import type { RunEvent } from '../domain/run-event.js';
import { damageList, passingOver } from '../workspace/damage.js';
import { type StoredRun, storedRuns } from '../workspace/stored-runs.js';
import { readEvents, type StoredTrajectory, wholeTrajectory } from '../workspace/whole-trajectory.js';
import type { Workspace } from '../workspace/workspace.js';
import type { ExportedFinding } from './logs/corpus.js';
import { evaluationFacts, importFacts, type RunFacts, validationFacts } from './rows.js';

/** Each run that is dropped is counted once, under the first of these that applies. */
export interface Dropped {
  /** Runs that a provider ended for a reason that we do not know. Absent when there are none. */
  unknownStops?: number;
  infrastructure: number;
  incomplete: number;
  duplicates: number;
}

export interface KeptRun {
  facts: RunFacts;
  findings?: ExportedFinding[] | undefined;
  events(): AsyncIterable<RunEvent>;
}

export interface Selection {
  kept: KeptRun[];
  dropped: Dropped;
  /** Names each damaged file. Its run is among the incomplete. */
  unreadable: string[];
}

/** A run must have one of the values of each key that is given. */
export type RunsWanted = { [Key in 'experiment' | 'model' | 'level' | 'template']?: readonly string[] };

/** Gives undefined for a run that detectors do not examine. */
export type Examine = (run: StoredRun, events: readonly RunEvent[]) => Promise<ExportedFinding[] | undefined>;

type IsWanted = (run: { [Key in keyof RunsWanted]?: string | undefined }) => boolean;

interface Choice {
  withValidations: boolean;
  wanted?: RunsWanted | undefined;
  examine?: Examine | undefined;
  signal?: AbortSignal | undefined;
}

/** The quality control of the paper's Appendix E.5. An agent's failure is kept. */
export async function selectRuns(
  workspace: Workspace,
  { withValidations, wanted = {}, examine, signal }: Choice,
): Promise<Selection> {
  const isWanted: IsWanted = (run) =>
    Object.entries(wanted).every(([key, values]) => values.some((value) => value === run[key as keyof RunsWanted]));
  const kept: KeptRun[] = [];
  const dropped: Dropped = { infrastructure: 0, incomplete: await countUnfinished(workspace, isWanted), duplicates: 0 };
  const damage = damageList();
  const onDamage = (error: Error): void => {
    dropped.incomplete++;
    damage.onDamage(error);
  };
  const seen = new Set<string>();
  const admit = (run: KeptRun): void => {
    const original = run.facts.original ?? run.facts.id;
    if (seen.has(original)) dropped.duplicates++;
    else kept.push(run);
    seen.add(original);
  };

  for (const certificate of withValidations ? workspace.currentCertificates(onDamage).values() : []) {
    signal?.throwIfAborted();
    if (!certificate.rejection) await validationRun(certificate, workspace).then(admit, passingOver(onDamage));
  }
  for (const run of storedRuns(workspace, onDamage).sort(byPreference)) {
    signal?.throwIfAborted();
    const { events } = run;
    const facts = run.origin === 'own' ? evaluationFacts(run.record) : importFacts(run.record);
    if (!isWanted(facts)) continue;
    const setAside = run.origin === 'own' && workspace.setAside.reasonFor(run.record);
    if (setAside) facts.setAside = setAside;
    if (run.origin === 'own' && run.record.unknownStop) dropped.unknownStops = (dropped.unknownStops ?? 0) + 1;
    else if (facts.outcome === 'infrastructure') dropped.infrastructure++;
    else if (run.origin === 'imported' && run.record.incomplete) dropped.incomplete++;
    else {
      const read = await readEvents(run).catch(passingOver(onDamage));
      if (read) admit({ facts, events, findings: await examine?.(run, read) });
    }
  }
  return { kept: kept.sort((a, b) => (a.facts.id < b.facts.id ? -1 : 1)), dropped, unreadable: damage.messages() };
}

function lastAttempt(id: string, { trajectories }: Workspace): StoredTrajectory {
  return { id, events: () => trajectories.read(id, trajectories.attempts(id).at(-1) ?? 1) };
}

async function validationRun(certificate: Certificate, workspace: Workspace): Promise<KeptRun> {
  const trajectory = lastAttempt(certificate.id, workspace);
  const read = await wholeTrajectory(trajectory, { mustEnd: true });
  const bound = workspace.bind(workspace.candidates.get(certificate.candidate));
  return { facts: validationFacts(certificate, bound, read), events: trajectory.events };
}

/** Of several copies of a run, our own is kept, or else the latest import, as after a log was scored again. */
function byPreference(a: StoredRun, b: StoredRun): number {
  const rank = (run: StoredRun): number =>
    run.origin === 'own' ? Number.MAX_SAFE_INTEGER : Date.parse(run.record.importedAt);
  return rank(b) - rank(a);
}

/** Runs that began and were never committed. A run's trajectory is told from a validation's by its settings. */
async function countUnfinished(workspace: Workspace, isWanted: IsWanted): Promise<number> {
  const { trajectories, runs, imports, certificates, atoms } = workspace;
  let count = 0;
  for (const id of trajectories.ids()) {
    if ([runs, imports, certificates, atoms].some((records) => records.has(id))) continue;
    const [start] =
      (await wholeTrajectory(lastAttempt(id, workspace), { mustEnd: false }).catch(passingOver(() => {}))) ?? [];
    if (start?.type !== 'start' || !start.settings) continue;
    const { settings } = start;
    const template = orUndefined(() => workspace.candidates.find(settings.range))?.template.name;
    if (isWanted({ ...settings, template })) count++;
  }
  return count;
}
