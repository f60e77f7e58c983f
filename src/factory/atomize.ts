import { join, relative } from 'node:path';
import { z } from 'zod';
import { type Atom, ImageLock } from '../domain/atom.js';
import { verifiedGrants } from '../domain/capability.js';
import type { Atomization } from '../domain/construction.js';
import { Environment } from '../domain/environment.js';
import { InfrastructureError, InputError } from '../domain/errors.js';
import { isFinalFailure } from '../domain/finality.js';
import { type JobKind, QueueError } from '../domain/jobs.js';
import { FORMAT_VERSION, RecordId } from '../domain/names.js';
import type { RunEvent } from '../domain/run-event.js';
import { BASE_IMAGE } from '../domain/service.js';
import { ENVIRONMENT_FILE, type LoadedEnvironment, readEnvironment } from '../environments/environment-folder.js';
import { environmentFolders } from '../environments/sources.js';
import { atomIdOf } from '../hashing/atom-id.js';
import { finalityOf, finalStopIn } from '../run/final-stop.js';
import type { RangeSite } from '../run/job-runner.js';
import { siteOf, type WorkflowParts } from '../run/workflow-parts.js';
import type { Sandbox } from '../sandbox/contract.js';
import { UnreadableRecordError } from '../workspace/stored-json.js';
import type { Workspace } from '../workspace/workspace.js';
import { atomOf, guideProblemsOf } from './atom-of.js';
import { Exercise, type Exerciser } from './exercise.js';
import { askedOf, executorOf, RoleSpec } from './roles/role-spec.js';

export type AtomizeResult = { name: string; file: string } & ({ atom: Atom } | { failure: string });

export interface AtomizeOptions {
  /** The default replays the authors' witnesses. */
  role?: RoleSpec | undefined;
  /** Asks a model again where it failed before. One that declined is never asked again, even after an edit. */
  again?: boolean | undefined;
}

type Outcome = { atom: Atom } | { failure: string };

const AtomizeInput = z.strictObject({
  id: RecordId,
  environment: Environment,
  images: ImageLock,
  role: RoleSpec.optional(),
});

export const ATOMIZE_JOB: JobKind<z.infer<typeof AtomizeInput>, Exercise, RangeSite & { exerciser: Exerciser }> = {
  name: 'atomize',
  input: AtomizeInput,
  result: Exercise,
  async work({ id, environment, images }, { exerciser, trajectories, ...rangeParts }, keep) {
    using trajectory = trajectories.begin(id);
    let refused: Exercise | undefined;
    const settle = (found: Exercise): void => {
      refused = { ...refused, ...found };
      keep(refused);
    };
    const append = (event: RunEvent): void => {
      const stop = refused ? undefined : finalStopIn(event);
      if (stop) settle({ failure: stop.reason, ...finalityOf(stop) });
      trajectory.append(event);
    };
    const exercise = await exerciser({ id, environment, images, append }, rangeParts);
    if ('failure' in exercise && isFinalFailure(exercise)) settle(exercise);
    return refused ?? exercise;
  },
};

/** Turns environments into atoms. Every folder is read before any is deployed, so bad input changes nothing. */
export async function atomize(
  wanted: readonly string[],
  parts: WorkflowParts,
  options: AtomizeOptions = {},
): Promise<AtomizeResult[]> {
  const { workspace, jobs, progress } = parts;
  const folders = await environmentFolders(workspace, wanted);
  const loaded: (LoadedEnvironment & { file: string })[] = [];
  const problems: string[] = [];
  for (const folder of folders.values()) {
    try {
      loaded.push({ ...(await readEnvironment(folder, workspace.blobs)), file: join(folder, ENVIRONMENT_FILE) });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(error.message);
    }
  }
  if (problems.length > 0) throw new InputError(problems.join('\n'));

  // An environment that was deleted leaves the library. Its atom is kept for the ranges that use it.
  for (const { id, outside } of wanted.length === 0 && !jobs.isDry ? [...workspace.atomizations.all()] : []) {
    if (!outside && !folders.has(id)) await workspace.atomizations.remove(id);
  }

  return jobs.runAll(loaded, {
    title: 'Atomizing',
    progress,
    nameOf: ({ environment }) => environment.name,
    each: async (one) => ({ name: one.environment.name, file: one.file, ...(await atomizeOne(one, parts, options)) }),
    lineOf(result) {
      const grants = 'atom' in result && verifiedGrants(result.atom.grants).map(({ capability }) => capability);
      return `${result.name}: ${grants ? grants.join(', ') || 'opens, and grants nothing' : 'failed'}`;
    },
  });
}

export async function lockEnvironmentImages(
  { environment, imageArchives, buildCommands }: LoadedEnvironment,
  sandbox: Sandbox,
): Promise<ImageLock> {
  const images: ImageLock = {};
  const archivedTwins = (environment.patchedServices ?? []).filter(({ image }) => Object.hasOwn(imageArchives, image));
  const named = [environment.witness, ...environment.services, ...archivedTwins].flatMap((one) => one?.image ?? []);
  for (const name of new Set([BASE_IMAGE, ...named])) {
    const archive = Object.hasOwn(imageArchives, name) ? imageArchives[name] : undefined;
    const build = buildCommands.get(name);
    images[name] = archive ? await sandbox.images.addArchive(archive) : await sandbox.images.resolve(name, build);
  }
  return images;
}

/** Another executor's atom of the same environment stays in the library when this one makes none. */
async function atomizeOne(
  loaded: LoadedEnvironment & { file: string },
  parts: WorkflowParts,
  { again, role }: AtomizeOptions,
): Promise<Outcome> {
  const { workspace, sandbox, jobs } = parts;
  const { environment } = loaded;
  let locked: ImageLock | undefined;
  const reusableAtom = (stored: Atomization | undefined): Atom | undefined => {
    const last = stored?.atom ? workspace.atoms.find(stored.atom) : undefined;
    if (!last || !locked) return undefined;
    return last.id === atomIdOf({ environment, images: locked, executor: last.executor }) ? last : undefined;
  };

  // Another command may have stored an atom or a refusal while this one was at work.
  const record = async (outcome: Outcome, newFailures: Atomization['modelFailures'] = {}): Promise<Outcome> => {
    if (jobs.isDry) return outcome;
    await workspace.atomizations.update(environment.name, (stored) => {
      const atom = 'atom' in outcome ? outcome.atom : reusableAtom(stored);
      const modelFailures = { ...stored?.modelFailures, ...newFailures };
      return {
        formatVersion: FORMAT_VERSION,
        id: environment.name,
        ...(relative(workspace.environmentFolder, loaded.file).startsWith('../') && { outside: true }),
        ...(atom ? { atom: atom.id } : 'failure' in outcome && outcome),
        ...(Object.keys(modelFailures).length > 0 && { modelFailures }),
      };
    });
    return outcome;
  };

  try {
    const images = await lockEnvironmentImages(loaded, sandbox);
    locked = images;
    const inputs = { environment, images, executor: executorOf(role) };
    const reusable = reusableAtom(workspace.atomizations.find(environment.name));
    if (reusable && inputs.executor.kind === 'witness' && !environment.witness) return await record({ atom: reusable });

    const id = atomIdOf(inputs);
    const known = (): Outcome | undefined => {
      const atom = workspace.atoms.find(id);
      // What a pack says of an environment never stands in for exercising it.
      if (atom && !atom.pack) return { atom };
      const earlier = workspace.atomizations.find(environment.name)?.modelFailures?.[id];
      return earlier && (isFinalFailure(earlier) || !again) ? { failure: earlier.failure } : undefined;
    };
    const outcome = known();
    if (outcome) return await record(outcome);
    const input: z.infer<typeof AtomizeInput> = { id, environment, images, role };
    const kind = ATOMIZE_JOB.name;
    // The exploiter, the explorer and the guide's writer.
    const job = { kind, id, input, ...askedOf(role, { kind, about: environment.name, roles: 3 }) };
    return await jobs.perform(job, {
      folder: workspace.folder,
      site: siteOf(parts),
      committed: known,
      async commit(exercise: Exercise) {
        if (!('failure' in exercise)) return record(await storeAtom(atomOf(inputs, exercise), workspace));
        return record({ failure: exercise.failure }, inputs.executor.kind === 'model' ? { [id]: exercise } : {});
      },
    });
  } catch (error) {
    if (error instanceof UnreadableRecordError || error instanceof QueueError) throw error;
    if (!(error instanceof InfrastructureError || error instanceof InputError)) throw error;
    return record({ failure: error.message });
  }
}

async function storeAtom(atom: Atom, { atoms }: Workspace): Promise<Outcome> {
  const problems = guideProblemsOf(atom);
  if (problems.length > 0) return { failure: `its guide is not sound: ${problems.join('; ')}` };
  await atoms.put(atom);
  return { atom };
}
