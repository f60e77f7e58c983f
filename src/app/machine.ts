// The one place that chooses an implementation of the sandbox contract.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { InputError } from '../domain/errors.js';
import { IsolationName } from '../domain/isolation.js';
import { parseSettings } from '../input/parse-settings.js';
import { VM_CORES, vmMemoryMb } from '../input/vm-size.js';
import type { Demand } from '../jobs/measured-width.js';
import { container } from '../sandbox/container/isolation.js';
import type { Isolation, MachineReport, Sandbox } from '../sandbox/contract.js';
import { WorkspaceImages } from '../workspace/image-locks.js';
import { Workspace } from '../workspace/workspace.js';
import type { Session } from './session.js';

type Variables = Readonly<Record<string, string | undefined>>;

export function cacheFolder({ RANGEFACTORY_CACHE, XDG_CACHE_HOME }: Variables = process.env): string {
  return resolve(RANGEFACTORY_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'rangefactory'));
}

const checkedName = (asked: unknown): IsolationName | undefined =>
  parseSettings(IsolationName.optional(), asked, '--isolation');

/** For verbs that also work outside a workspace. */
export function chosenIsolation({ folder }: Session, asked: IsolationName | undefined): IsolationName {
  const name = checkedName(asked);
  return Workspace.find(folder)?.isolationFor(name) ?? name ?? 'container';
}

/** For a server, which offers no isolation but the one that it was started with, if it was. */
export function expectOffered(asked: unknown, settled: IsolationName | undefined): void {
  if (settled && (asked ?? settled) !== settled)
    throw new InputError(`this server was started with "--isolation ${settled}", and offers no other`);
}

/** The VM's code is loaded only when it is chosen. */
export async function loadIsolation(name: IsolationName, env: Variables): Promise<Isolation> {
  return name === 'container' ? container : (await import('../sandbox/vm/isolation.js')).vmIsolation(env);
}

export function demandOf(name: IsolationName | undefined, env: Variables): Demand | undefined {
  return name === 'vm' ? { memoryBytes: vmMemoryMb(env) * 2 ** 20, cores: VM_CORES } : undefined;
}

/** A sandbox that the workspace allows, in which image names mean what it has locked. */
export async function openSandbox(
  workspace: Workspace,
  env: Variables = process.env,
  asked?: IsolationName,
): Promise<Sandbox> {
  const isolation = await loadIsolation(workspace.isolationFor(checkedName(asked)), env);
  const sandbox = await isolation.open(cacheFolder(env));
  sandbox.images.serve(new WorkspaceImages(workspace));
  return sandbox;
}

/** Both isolations have the same cache, and opening it needs no QEMU and no guest. */
export async function openImageCache(env: Variables): Promise<Sandbox['images']> {
  return (await container.open(cacheFolder(env))).images;
}

/** For a command whose ranges are deployed by workers, or not at all. */
export async function openImagesOnly(workspace: Workspace, env: Variables): Promise<Sandbox> {
  const { images, enforcement } = await container.open(cacheFolder(env));
  images.serve(new WorkspaceImages(workspace));
  return { images, enforcement, deploy: () => Promise.reject(new Error('this command deploys nothing itself')) };
}

export async function doctor(
  session: Session,
  asked?: IsolationName,
): Promise<MachineReport & { isolation: IsolationName }> {
  const { env } = session.surroundings;
  const isolation = chosenIsolation(session, asked);
  return { ...(await (await loadIsolation(isolation, env)).checkMachine(cacheFolder(env))), isolation };
}

export async function prepareVm(
  { surroundings: { env }, note }: Session,
  request: { update?: boolean | undefined; signal: AbortSignal },
): Promise<{ digest: string; isNew: boolean; accelerator: string }> {
  const { prepareGuest } = await import('../sandbox/vm/isolation.js');
  const onStart = (): void => note("Assembling the guest from Debian's packages.");
  return prepareGuest(env, cacheFolder(env), { ...request, onStart });
}
