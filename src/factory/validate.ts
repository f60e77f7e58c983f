import { z } from 'zod';
import { Atom, ImageLock } from '../domain/atom.js';
import { type BoundCandidate, Candidate, whyUnsolvable } from '../domain/candidate.js';
import type { Certificate, Check } from '../domain/certificate.js';
import { designOf } from '../domain/design.js';
import { InfrastructureError, InputError, present } from '../domain/errors.js';
import { isFinalFailure } from '../domain/finality.js';
import { grouped } from '../domain/grouped.js';
import { isolationOf, unlessContainer } from '../domain/isolation.js';
import type { JobKind, KeepRefusal } from '../domain/jobs.js';
import { FORMAT_VERSION, Name, RecordId } from '../domain/names.js';
import { contentId } from '../hashing/content-id.js';
import { RejectedRequestError } from '../model/model.js';
import { finalityOf, finalStopIn, outcomeOf } from '../run/final-stop.js';
import type { RangeSite } from '../run/job-runner.js';
import { deployRange, type LiveRange, lockImages } from '../run/live-range.js';
import { isolationIn, siteOf, type WorkflowParts } from '../run/workflow-parts.js';
import { faultOf } from '../sandbox/contract.js';
import { packedCertificates } from '../workspace/added-packs.js';
import type { ChainExecutor } from './chain-executor.js';
import { CHECKS_AT_REST } from './checks/at-rest.js';
import { checkOf } from './checks/check.js';
import { checkScenario } from './checks/scenario.js';
import { FailureMemory } from './failure-memory.js';
import { refusalsBy } from './final-refusals.js';
import { guidedReferee } from './guided-referee.js';
import { MAX_TRIALS, needsAnotherTrial, rejectionAfter, type Trial } from './rejection.js';
import { askedOf, executorOf, RoleSpec } from './roles/role-spec.js';
import { attemptsIn, checksAfter, Ruling, unsoundGuideIn } from './ruling.js';

/** The paper's Algorithm 2: deploy and try a candidate until it is accepted, or its failure has a class that stands. */
async function certify(job: ValidateInput, tools: ValidateTools, keep: KeepRefusal<Ruling>): Promise<Ruling> {
  const startedAt = performance.now();
  const { scenario } = job.candidate.template;
  const unsound = unsoundGuideIn(job.atomsBySlot);
  const elapsedMs = (): number => Math.round(performance.now() - startedAt);
  let firstPassMs: number | undefined;
  const rulingAfter = (trials: readonly Trial[]): Ruling => {
    const rejection = unsound ?? rejectionAfter(trials, scenario);
    return {
      enforcement: tools.sandbox.enforcement,
      checks: checksAfter(trials, scenario),
      ...(rejection && { rejection }),
      deployments: trials.length,
      attempts: attemptsIn(trials),
      durationMs: elapsedMs(),
      ...(trials.length > 1 && { firstPassMs }),
    };
  };
  const trials: Trial[] = [];
  // In a study of retries, a second deployment would be a retry that the budget does not cover.
  const isSpent = (): boolean => job.role?.retry !== undefined && attemptsIn(trials) > 0;
  while (!unsound && !isSpent() && needsAnotherTrial(trials, scenario)) {
    trials.push(await runTrial(job, tools, (refused) => keep(rulingAfter([...trials, refused]))));
    firstPassMs ??= elapsedMs();
  }
  return rulingAfter(trials);
}

/** One fresh deployment: the checks at rest, then the chain, then the scenario's own checks. */
async function runTrial(
  { id, candidate, atomsBySlot, images }: ValidateInput,
  { executor, trajectories, ...rangeParts }: ValidateTools,
  onFinal: (trial: Trial) => void,
): Promise<Trial> {
  const bound = { candidate, atoms: new Map(atomsBySlot) };
  const checks: Check[] = [];
  // Once a model has refused, this is the trial, whatever fails afterwards.
  let refused: Trial | undefined;
  const settle = (found: Trial): void => {
    refused = { ...found, checks: [...checks, ...found.checks] };
    onFinal(refused);
  };
  try {
    const deploy = (): Promise<LiveRange> => deployRange(designOf(bound), rangeParts, { images, detectOnly: true });
    await using range = await deploy();
    checks.push(checkOf('ready', [], `${range.layout.hosts.length} hosts are up, and every flag is planted`));
    for (const check of CHECKS_AT_REST) {
      checks.push(await check(range));
      if (checks.at(-1)?.status === 'fail') return { checks };
    }

    using trajectory = trajectories.begin(id);
    const referee = guidedReferee(range, id, (event) => {
      const stop = refused ? undefined : finalStopIn(event);
      if (stop)
        settle({
          checks: [checkOf('witness', [stop.reason], '')],
          diagnosis: { class: 'unresolved', ...finalityOf(stop) },
        });
      trajectory.append(event);
    });
    const chain = await executor({
      range,
      referee,
      atoms: bound.atoms,
      events: () => trajectories.read(id, trajectory.attempt),
      redeploy: deploy,
    });
    if (chain.diagnosis && isFinalFailure(chain.diagnosis))
      settle({ ...chain, diagnosis: { ...refused?.diagnosis, ...chain.diagnosis } });
    const outcome = outcomeOf(refused?.diagnosis) ?? (referee.scorecard.isComplete ? 'success' : 'gave_up');
    referee.record({ type: 'end', turn: referee.turn, outcome, reason: chain.checks[0]?.detail ?? '' });
    if (refused) return refused;
    const further = outcome === 'success' ? await checkScenario(range, rangeParts, images) : [];
    return { ...chain, checks: [...checks, ...chain.checks, ...further] };
  } catch (error) {
    if (!(error instanceof InfrastructureError)) throw error;
    if (refused) return refused;
    if (checks.length > 0) return { checks, fault: error.message, wasRejected: error instanceof RejectedRequestError };
    const { message, slot } = faultOf(error);
    return { checks: [checkOf('ready', [message], '')], ...(slot && { slot }) };
  }
}

const ValidateInput = z.strictObject({
  id: RecordId,
  candidate: Candidate,
  atomsBySlot: z.array(z.tuple([Name, Atom])),
  images: ImageLock,
  role: RoleSpec.optional(),
  auditsGrants: z.boolean().optional(),
});
type ValidateInput = z.infer<typeof ValidateInput>;
type ValidateTools = RangeSite & { executor: ChainExecutor };

export const VALIDATE_JOB: JobKind<ValidateInput, Ruling, ValidateTools> = {
  name: 'validate',
  input: ValidateInput,
  result: Ruling,
  work: certify,
  isolationOf,
};

export interface ValidateOptions {
  /** Also certifies the candidates that already have a certificate, but for those that this model declined. */
  again?: boolean | undefined;
  /** The default replays the authors' witnesses. */
  role?: RoleSpec | undefined;
  /** After the witnesses, also probes each atom's grants where it stands. */
  auditsGrants?: boolean;
  /** The name of a study. Its certificates are kept apart: they make no range, and the failure memory ignores them. */
  study?: string;
}

interface Lookup {
  bound: BoundCandidate;
  images: ImageLock;
  /** Of the certificate for these images, this executor and this isolation. */
  id: string;
  earlier: Certificate | undefined;
  /** The earlier certificate, unless the candidate is to be tried again. */
  reusable: Certificate | undefined;
}

/** Certifies each candidate that has no certificate for the present images, or one of an infrastructure failure. */
export async function validate(
  candidates: readonly Candidate[],
  parts: WorkflowParts,
  { again = false, role, auditsGrants, study }: ValidateOptions = {},
): Promise<Certificate[]> {
  const { workspace, sandbox, jobs, progress } = parts;
  const store = study ? workspace.studyCertificates : workspace.certificates;
  const memory = study ? undefined : new FailureMemory(workspace);
  const executor = executorOf(role);
  const refusalOf = refusalsBy(executor, workspace);
  const storedIds = grouped(store.ids(), (id) => id.slice(0, id.lastIndexOf('-')));

  const packed = packedCertificates(workspace);

  const lookUp = async (candidate: Candidate): Promise<Lookup> => {
    const bound = workspace.bind(candidate);
    const unsolvable = whyUnsolvable(bound);
    if (unsolvable) throw new InputError(`no chain can be tried: ${unsolvable}`);
    const images =
      packed.get(candidate.id)?.images ?? (await lockImages(candidate.template, bound.atoms.values(), sandbox));
    const id = contentId(candidate.id, { executor, images, study, isolation: unlessContainer(isolationIn(parts)) });
    const refusal = refusalOf(candidate.id);
    const earlier = store.find(id) ?? refusal;
    const isStale = !refusal && (again || earlier?.rejection?.class === 'infrastructure');
    return { bound, images, id, earlier, reusable: isStale ? undefined : earlier };
  };

  const certificates = new Map<Candidate, Certificate>();
  for (const candidate of candidates.filter(({ id }) => storedIds.has(id))) {
    const { reusable } = await lookUp(candidate);
    if (reusable) certificates.set(candidate, reusable);
  }
  const missing = candidates.filter((candidate) => !certificates.has(candidate));
  if (certificates.size > 0)
    progress.note(`${certificates.size} of ${candidates.length} candidates already have a verdict.`);
  const certificateOf = async ({ bound, images, id, earlier }: Lookup): Promise<Certificate> => {
    const { candidate } = bound;
    const pack = packed.get(candidate.id)?.pack;
    const latestMs = Math.max(
      0,
      ...(storedIds.get(candidate.id) ?? []).map((other) => Date.parse(store.find(other)?.createdAt ?? '') || 0),
    );
    const input: ValidateInput = { id, candidate, atomsBySlot: [...bound.atoms], images, role, auditsGrants };
    const kind = VALIDATE_JOB.name;
    // The executor and the diagnoser, in each trial.
    const asked = askedOf(role, { kind, about: candidate.id, roles: 2 * MAX_TRIALS });
    const job = { kind, id, round: earlier?.createdAt, input, ...asked };
    return jobs.perform(job, {
      folder: workspace.folder,
      site: siteOf(parts),
      committed: () => [store.find(id)].find((stored) => stored?.createdAt !== earlier?.createdAt),
      async commit(ruling: Ruling): Promise<Certificate> {
        const identity = { id, candidate: candidate.id, executor, images, ...(pack && { pack }) };
        // The latest ruling stands, so all are dated here, and after any that came from a clock that was ahead.
        const createdAt = new Date(Math.max(Date.now(), latestMs + 1)).toISOString();
        const made: Certificate = { formatVersion: FORMAT_VERSION, ...identity, ...ruling, createdAt };
        // A fault of the machine says nothing against an earlier ruling.
        const hasRuling = earlier && earlier.rejection?.class !== 'infrastructure';
        await store.exclusively(async () => {
          await memory?.learn(bound, made);
          if (!hasRuling || made.rejection?.class !== 'infrastructure') await store.put(made);
        });
        return made;
      },
    });
  };
  const inOrder = (): Certificate[] => candidates.map((one) => present(certificates.get(one), 'a certificate'));
  // A study's later batches depend on these, so its dry run must learn that they are all there.
  if (jobs.isDry && missing.length === 0) return inOrder();
  await jobs.runAll(missing, {
    title: 'Validating',
    doneBefore: certificates.size,
    progress,
    nameOf: ({ id }) => id,
    async each(candidate) {
      const standing = await lookUp(candidate);
      const certificate = standing.reusable ?? (await certificateOf(standing));
      certificates.set(candidate, certificate);
      return { ...standing.bound, certificate };
    },
    lineOf({ candidate, atoms, certificate }) {
      const chain = [...atoms.values()].map(({ environment }) => environment.name).join(' > ');
      return `${candidate.id} ${certificate.rejection ? 'rejected' : 'accepted'}: ${chain}, ${candidate.hosts} hosts`;
    },
  });
  return inOrder();
}
