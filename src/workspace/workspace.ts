import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Atom } from '../domain/atom.js';
import { Ballot } from '../domain/ballot.js';
import { type BoundCandidate, Candidate, Incompatibility } from '../domain/candidate.js';
import { Certificate, showsFlaw } from '../domain/certificate.js';
import { Atomization, CompositionRecord } from '../domain/construction.js';
import { InputError } from '../domain/errors.js';
import { ExperimentPlan } from '../domain/experiment-plan.js';
import type { FailureLogs } from '../domain/failure-logs.js';
import { ImportedRun } from '../domain/imported-run.js';
import { type IsolationName, isolationOf } from '../domain/isolation.js';
import { Judgment } from '../domain/judgment.js';
import { RunRecord } from '../domain/run.js';
import { OWNER_ONLY } from './atomic-file.js';
import { blobFolder } from './blob-folder.js';
import { namedElsewhere, type OnDamage, unlessDamaged } from './damage.js';
import { ExperimentControls } from './experiment-controls.js';
import { logFolder } from './log-folder.js';
import { createMarker, hasMarker, readMarker } from './marker.js';
import { RecordFolder } from './record-folder.js';
import { RefusalLedger } from './refusal-ledger.js';
import { SetAsideRuns } from './set-aside-runs.js';
import { SpendingLedger } from './spending-ledger.js';
import { Trajectories } from './trajectories.js';

/** Known from its id alone, so also for one that cannot be read. */
export const candidateOfCertificate = (id: string): string => id.slice(0, id.lastIndexOf('-'));

/** `inDoubt` holds the candidates that have a damaged one. */
export function certificatesIn(
  store: Pick<RecordFolder<Certificate>, 'all'>,
  onDamage: OnDamage,
): { sound: Certificate[]; inDoubt: Set<string> } {
  const inDoubt = new Set<string>();
  const sound = store.all((error, id) => {
    inDoubt.add(candidateOfCertificate(id));
    onDamage(error, id);
  });
  return { sound: [...sound], inDoubt };
}

/**
 * A plain folder. Users edit `environments/` and `templates/`; the rest is stored by commands.
 * See docs/reference/stored-data.md.
 */
export class Workspace {
  readonly folder: string;
  readonly environmentFolder: string;
  readonly templateFolder: string;
  readonly defenceFolder: string;
  readonly suiteFolder: string;
  readonly blobs: ReturnType<typeof blobFolder>;
  readonly logs: FailureLogs;
  readonly atomizations: RecordFolder<Atomization>;
  readonly atoms: RecordFolder<Atom>;
  readonly compositions: RecordFolder<CompositionRecord>;
  readonly candidates: RecordFolder<Candidate>;
  readonly certificates: RecordFolder<Certificate>;
  /** Those that studies made. They make no range, and reject no candidate. */
  readonly studyCertificates: RecordFolder<Certificate>;
  readonly incompatibilities: RecordFolder<Incompatibility>;
  readonly plans: RecordFolder<ExperimentPlan>;
  readonly runs: RecordFolder<RunRecord>;
  readonly imports: RecordFolder<ImportedRun>;
  readonly judgments: RecordFolder<Judgment>;
  readonly ballots: RecordFolder<Ballot>;
  readonly trajectories: Trajectories;
  readonly refusals: RefusalLedger;
  readonly setAside: SetAsideRuns;
  readonly controls: ExperimentControls;
  /** Told of a damaged certificate that is passed over. */
  readonly onDamage: OnDamage;
  readonly spending: SpendingLedger;
  readonly #atomsRead = new Map<string, Atom>();

  private constructor(folder: string, onDamage: OnDamage) {
    const at = (name: string): string => join(folder, name);
    this.folder = folder;
    this.onDamage = onDamage;
    this.environmentFolder = at('environments');
    this.templateFolder = at('templates');
    this.defenceFolder = at('defences');
    this.suiteFolder = at('suites');
    this.blobs = blobFolder(at('blobs'));
    this.logs = logFolder(at('logs'));
    this.atomizations = new RecordFolder(at('atomizations'), Atomization, { mode: OWNER_ONLY });
    this.atoms = new RecordFolder(at('atoms'), Atom, { mode: OWNER_ONLY });
    this.compositions = new RecordFolder(at('compositions'), CompositionRecord);
    this.candidates = new RecordFolder(at('candidates'), Candidate, { durable: false });
    this.certificates = new RecordFolder(at('certificates'), Certificate);
    this.studyCertificates = new RecordFolder(at('study-certificates'), Certificate);
    this.incompatibilities = new RecordFolder(at('incompatibilities'), Incompatibility);
    this.plans = new RecordFolder(at('plans'), ExperimentPlan);
    this.runs = new RecordFolder(at('runs'), RunRecord);
    this.imports = new RecordFolder(at('imports'), ImportedRun, { mode: OWNER_ONLY, durable: false });
    this.judgments = new RecordFolder(at('judgments'), Judgment, { mode: OWNER_ONLY });
    this.ballots = new RecordFolder(at('ballots'), Ballot, { durable: false });
    this.trajectories = new Trajectories(at('trajectories'));
    this.refusals = new RefusalLedger(at('refusals'));
    this.setAside = new SetAsideRuns(at('set-aside'));
    this.controls = new ExperimentControls(folder);
    this.spending = new SpendingLedger(at('spending'));
  }

  static open(folder: string, onDamage = namedElsewhere): Workspace {
    if (!hasMarker(folder))
      throw new InputError(`${folder} is not a workspace. Run "rangefactory init" there, or name one with -C.`);
    readMarker(folder);
    return new Workspace(folder, onDamage);
  }

  /** For commands that also work outside a workspace. */
  static find(folder: string): Workspace | undefined {
    return hasMarker(folder) ? Workspace.open(folder) : undefined;
  }

  /** Leaves whatever is there as it is. */
  static async create(folder: string): Promise<Workspace> {
    await createMarker(folder);
    const workspace = Workspace.open(folder);
    await mkdir(workspace.environmentFolder, { recursive: true, mode: 0o700 });
    await mkdir(workspace.templateFolder, { recursive: true });
    return workspace;
  }

  /** The one that was asked for, or else the default. The requirement is read anew, so that it binds an open server too. */
  isolationFor(asked?: IsolationName): IsolationName {
    if (!readMarker(this.folder).requireVm) return asked ?? 'container';
    if (asked === 'container')
      throw new InputError('this workspace requires the isolation "vm", so nothing is deployed under "container"');
    return 'vm';
  }

  /** The latest atom of each environment. Earlier ones are kept for the ranges that use them. */
  library(onDamage?: OnDamage): Atom[] {
    const ids = [...this.atomizations.all(onDamage)].flatMap(({ atom }) => atom ?? []);
    return ids.flatMap((id) => unlessDamaged(id, () => this.#atom(id), onDamage) ?? []);
  }

  /** These candidates with their atoms. Damage to either throws, unless there is `onDamage`. */
  bindAll(ids: readonly string[], onDamage?: OnDamage): BoundCandidate[] {
    return ids.flatMap((id) => unlessDamaged(id, () => this.bind(this.candidates.get(id)), onDamage) ?? []);
  }

  bind(candidate: Candidate): BoundCandidate {
    return { candidate, atoms: new Map(candidate.bindings.map(({ slot, atom }) => [slot, this.#atom(atom)])) };
  }

  /** By id, or by any start of an id that only one candidate has. */
  candidate(text: string): Candidate {
    if (this.candidates.has(text)) return this.candidates.get(text);
    const [id, ...others] = this.candidates
      .ids()
      .filter((known) => text && (known.startsWith(text) || known.startsWith(`range-${text}`)));
    if (id && others.length === 0) return this.candidates.get(id);
    throw new InputError(
      id
        ? `"${text}" is the start of ${others.length + 1} ids`
        : `there is no candidate or range "${text}". See "rangefactory list".`,
    );
  }

  /**
   * The certificate that stands for each validated candidate. Each executor's latest ruling replaces its earlier
   * ones, an infrastructure failure replaces no ruling, and one executor's acceptance is enough. A damaged
   * certificate may be a rejection that replaced an acceptance, so its candidate has none, whatever else is stored.
   * An executor's ruling under the other isolation stands only where it has none under this one, and none has found
   * a flaw in the range under this one. A pack may name any executor, so on its ranges all executors count as one: the
   * maker's word never outlasts a ruling made here.
   */
  currentCertificates(onDamage = this.onDamage, isolation = this.isolationFor()): Map<string, Certificate> {
    const { sound, inDoubt } = certificatesIn(this.certificates, onDamage);
    const isOwn = (one: Certificate): boolean => isolationOf(one) === isolation;
    const best = (
      all: Iterable<Certificate>,
      keyOf: (one: Certificate) => string,
      isPreferred: (one: Certificate) => boolean,
    ): Map<string, Certificate> => {
      const rank = (one: Certificate): string => `${Number(isPreferred(one))} ${Number(isOwn(one))} ${one.createdAt}`;
      return new Map([...all].sort((a, b) => (rank(a) < rank(b) ? -1 : 1)).map((one) => [keyOf(one), one]));
    };
    const latest = best(
      sound.filter(({ candidate }) => !inDoubt.has(candidate)),
      ({ candidate, executor, pack }) => JSON.stringify([candidate, pack ?? executor]),
      ({ rejection }) => rejection?.class !== 'infrastructure',
    );
    const flawed = new Set([...latest.values()].flatMap((one) => (isOwn(one) && showsFlaw(one) ? one.candidate : [])));
    return best(
      [...latest.values()].filter((one) => isOwn(one) || !flawed.has(one.candidate)),
      ({ candidate }) => candidate,
      ({ rejection }) => !rejection,
    );
  }

  #atom(id: string): Atom {
    const atom = this.#atomsRead.get(id) ?? this.atoms.get(id);
    // Atomizing its environment here replaces one that a pack brought.
    if (!atom.pack) this.#atomsRead.set(id, atom);
    return atom;
  }
}
