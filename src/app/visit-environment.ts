// The verbs by which an author looks into one environment, deployed alone, whether or not it works.

import { setTimeout as sleep } from 'node:timers/promises';
import { InfrastructureError, InputError, present } from '../domain/errors.js';
import type { IsolationName } from '../domain/isolation.js';
import type { CommandRunner } from '../domain/process.js';
import { readEnvironment } from '../environments/environment-folder.js';
import { environmentFolders } from '../environments/sources.js';
import { lockEnvironmentImages } from '../factory/atomize.js';
import { SOLO_SLOT, soloDesign } from '../factory/solo-design.js';
import { suggestionFor } from '../input/near-name.js';
import { deployIdle, expectSealed, type LiveRange, plantFiles, startRange } from '../run/live-range.js';
import type { Host } from '../sandbox/contract.js';
import { openSandbox } from './machine.js';
import type { Session } from './session.js';

export interface EnvironmentVisit {
  /** A name or a folder. */
  environment: string;
  service?: string | undefined;
  isolation?: IsolationName | undefined;
  /** How long the services get to become ready. They go on starting afterwards. */
  waitSeconds: number;
}

export interface ServiceLog {
  name: string;
  /** Null while it runs. */
  exitCode: number | null;
  log: string;
}

/** Finds every fault of the request, and gives a way to deploy the environment sealed and idle. */
async function prepare(
  { workspace, surroundings }: Session,
  { environment: wanted, service, isolation }: EnvironmentVisit,
): Promise<{ front: string; deploy(): Promise<LiveRange> }> {
  const [folder] = (await environmentFolders(workspace, [wanted])).values();
  const loaded = await readEnvironment(present(folder, "the environment's folder"), workspace.blobs);
  const { environment } = loaded;
  const names = environment.services.map(({ name }) => name);
  if (service !== undefined && !names.includes(service))
    throw new InputError(`--service: ${environment.name} has no service "${service}"${suggestionFor(service, names)}`);
  const sandbox = await openSandbox(workspace, surroundings.env, isolation);
  const images = await lockEnvironmentImages(loaded, sandbox);
  const deploy = async (): Promise<LiveRange> => {
    const range = await deployIdle(soloDesign(environment), { sandbox, blobs: workspace.blobs }, { images });
    await expectSealed(range).catch(async (error: unknown) => {
      await range[Symbol.asyncDispose]();
      throw error;
    });
    return range;
  };
  return { front: environment.service.name, deploy };
}

async function problemOf(work: Promise<unknown>): Promise<string | undefined> {
  try {
    await work;
    return undefined;
  } catch (error) {
    if (error instanceof InfrastructureError) return error.message;
    throw error;
  }
}

/** Says why the environment is not ready, if it is not. */
async function tryToStart(range: LiveRange, waitSeconds: number): Promise<string | undefined> {
  const waiting = new AbortController();
  const late = `it is still starting after ${waitSeconds} s; --wait gives it longer`;
  const started = problemOf(plantFiles(range).then(() => startRange(range)));
  try {
    return await Promise.race([started, sleep(waitSeconds * 1000, late, { signal: waiting.signal })]);
  } finally {
    waiting.abort();
  }
}

const hostsOf = ({ deployment }: LiveRange, service: string | undefined): Host[] =>
  deployment.hosts
    .filter(({ layout }) => layout.slot === SOLO_SLOT && (service ?? layout.container.name) === layout.container.name)
    .sort((a, b) => (a.layout.container.name < b.layout.container.name ? -1 : 1));

/** A note is one line. */
function noteProblem({ note }: Session, problem: string): void {
  for (const line of problem.split('\n')) note(line);
}

/** Commands start in the service's folder, which is made only when the service starts. */
async function withWorkingFolder(host: Host): Promise<Host> {
  const { workingDir } = host.layout.container;
  if (workingDir) await host.shell('exec "$0" mkdir -p "$1"', [workingDir]);
  return host;
}

/** Acts on one service's host. With `start` off, or if the host ended with its service, no service is started. */
export async function visitEnvironment<T>(
  session: Session,
  request: EnvironmentVisit & { start: boolean },
  act: (host: CommandRunner) => Promise<T>,
): Promise<T> {
  const { front, deploy } = await prepare(session, request);
  const hostIn = (range: LiveRange): Host => present(hostsOf(range, request.service ?? front)[0], "the service's host");
  if (request.start) {
    await using range = await deploy();
    const problem = await tryToStart(range, request.waitSeconds);
    if (problem) noteProblem(session, `Not ready: ${problem}`);
    const host = hostIn(range);
    const isUp =
      (await host.serviceStatus()) === undefined ||
      (await host.shell(':').then(
        ({ exitCode }) => exitCode === 0,
        () => false,
      ));
    if (isUp) return await act(await withWorkingFolder(host));
    session.note('Its host ended with the service, so this is a fresh one, with no service started.');
  }
  await using idle = await deploy();
  const problem = await problemOf(plantFiles(idle));
  if (problem) noteProblem(session, `Not planted: ${problem}`);
  return await act(await withWorkingFolder(hostIn(idle)));
}

/** What the services have printed by the time that they are ready, have failed, or have had their wait. */
export async function environmentLogs(
  session: Session,
  request: EnvironmentVisit,
): Promise<{ problem: string | undefined; services: ServiceLog[] }> {
  await using range = await (await prepare(session, request)).deploy();
  const problem = await tryToStart(range, request.waitSeconds);
  if (problem) noteProblem(session, `Not ready: ${problem}`);
  const services = hostsOf(range, request.service).map(async (host) => ({
    name: host.layout.container.name,
    exitCode: (await host.serviceStatus()) ?? null,
    log: await host.serviceLog(),
  }));
  return { problem, services: await Promise.all(services) };
}
