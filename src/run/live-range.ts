import type { Atom, ImageLock } from '../domain/atom.js';
import type { Blobs } from '../domain/blobs.js';
import { type RangeDesign, twinsOf } from '../domain/design.js';
import { InfrastructureError, InputError } from '../domain/errors.js';
import type { CustomAdapter } from '../domain/extensions.js';
import type { FailureLogs } from '../domain/failure-logs.js';
import { slownessOf } from '../domain/isolation.js';
import { hostAt, type Layout } from '../domain/layout.js';
import { BASE_IMAGE } from '../domain/service.js';
import { type Template, WORKSTATION } from '../domain/template.js';
import { type Deployment, faultOf, type Host, type Sandbox, type Sources } from '../sandbox/contract.js';
import { Verifier } from '../verifier/verifier.js';
import { type LayoutOptions, layoutOf } from './layout.js';
import { inNeutralOrder } from './neutral-order.js';

export interface RangeParts {
  sandbox: Sandbox;
  blobs: Blobs;
  /** A worker has no workspace to keep them in. */
  logs?: FailureLogs | undefined;
  /** The custom objective adapters that a program has passed to the library. */
  adapters?: readonly CustomAdapter[] | undefined;
}

/** A deployed range: planted, started and ready. */
export interface LiveRange extends AsyncDisposable {
  design: RangeDesign;
  /** Without secrets, and with its hosts in the order in which they were deployed. */
  layout: Layout;
  fromHop: number;
  /** Multiplies our own deadlines in it, and never an agent's budgets. */
  slowness: number;
  deployment: Deployment;
  verifier: Verifier;
  /** The patched twins, with secrets of their own that never score. */
  twins: { design: RangeDesign; verifier: Verifier };
  blobs: Blobs;
  logs: FailureLogs | undefined;
  workstation: Host;
}

export interface DeployOptions extends LayoutOptions {
  images: ImageLock;
  /** Runs once the flags' files are planted, before any service starts. */
  beforeStart?(range: LiveRange): Promise<void>;
  /** Called once every service is ready, before installers run and planting is checked. */
  onceReady?(): void;
}

/** Where a run that starts beyond the first hop finds the logins that the earlier hops keep. */
export const HANDED_LOGINS = '/root/logins.txt';

/** The digests that a range would be deployed with now. Atoms keep the images that they were exercised on. */
export async function lockImages(template: Template, atoms: Iterable<Atom>, sandbox: Sandbox): Promise<ImageLock> {
  const images: ImageLock = {};
  const ofTwins: string[] = [];
  for (const atom of atoms) {
    if (template.slots.some(({ twins }) => twins))
      ofTwins.push(...(atom.environment.patchedServices ?? []).map(({ image }) => image));
    for (const [name, digest] of Object.entries(atom.images).filter(([one]) => one !== BASE_IMAGE)) {
      if ((images[name] ?? digest) !== digest)
        throw new InputError(
          `two environments of one chain use the name "${name}" for different images. Give one another name.`,
        );
      images[name] = digest;
    }
  }
  for (const name of [
    BASE_IMAGE,
    ...[template.workstation, ...template.background].flatMap(({ image }) => image ?? []),
    ...ofTwins,
  ])
    images[name] ??= await sandbox.images.resolve(name);
  for (const [name, { service, build, tested }] of Object.entries(template.defences ?? {})) {
    images[service.image] ??= await sandbox.images.resolve(service.image).catch((error: unknown) => {
      if (!(error instanceof InputError) || !build) throw error;
      throw new InputError(
        `the ${tested ? '' : 'untested '}defence "${name}" needs the image "${service.image}". ${build.trim()}`,
      );
    });
  }
  return images;
}

async function mountedContents({ hosts }: Layout, blobs: Blobs): Promise<Sources['contents']> {
  const contents: Record<string, Uint8Array> = {};
  for (const { entries } of hosts.flatMap(({ container }) => container.mounts)) {
    const digests = entries.flatMap((entry) => (entry.kind === 'file' && !contents[entry.blob] ? entry.blob : []));
    await Promise.all(digests.map(async (digest) => Object.assign(contents, { [digest]: await blobs.get(digest) })));
  }
  return contents;
}

function withLaterDeadlines(layout: Layout, slowness: number): Layout {
  const hosts = layout.hosts.map(({ readiness, ...host }) => ({
    ...host,
    ...(readiness && { readiness: { ...readiness, timeoutSeconds: readiness.timeoutSeconds * slowness } }),
  }));
  return { ...layout, hosts };
}

/** Deploys afresh, with new flags and parameters. A fault on the way is an `InfrastructureError` that holds no secret. */
export async function deployRange(design: RangeDesign, parts: RangeParts, options: DeployOptions): Promise<LiveRange> {
  const range = await deployIdle(design, parts, options);
  try {
    await plantFiles(range);
    await options.beforeStart?.(range);
    await startRange(range, options.onceReady);
    return range;
  } catch (error) {
    await using _ended = range;
    if (error instanceof InfrastructureError)
      error.message = redacted(range, error.message) + (await keepServiceLogs(range, error));
    throw error;
  }
}

/** The first step of a deployment: its hosts are up, with nothing planted and no service started. */
export async function deployIdle(
  design: RangeDesign,
  { sandbox, blobs, logs, adapters }: RangeParts,
  options: DeployOptions,
): Promise<LiveRange> {
  const { images, fromHop = 1 } = options;
  const slowness = slownessOf(sandbox.enforcement);
  const layout = withLaterDeadlines(inNeutralOrder(layoutOf(design, options)), slowness);
  const verifier = new Verifier(design, adapters, slowness);
  const twins = { design: twinsOf(design), verifier: new Verifier(twinsOf(design), adapters, slowness) };
  const sources = { images, contents: await mountedContents(layout, blobs) };
  const deployment = await sandbox.deploy(twins.verifier.withSecrets(verifier.withSecrets(layout)), sources);
  const workstation = deployment.host(hostAt(layout, WORKSTATION).name);
  return {
    design,
    layout,
    fromHop,
    slowness,
    deployment,
    verifier,
    twins,
    blobs,
    logs,
    workstation,
    [Symbol.asyncDispose]: () => deployment[Symbol.asyncDispose](),
  };
}

export async function plantFiles({
  design,
  deployment,
  verifier,
  twins,
  workstation,
  fromHop,
}: LiveRange): Promise<void> {
  await verifier.plantBeforeStart(deployment);
  await twins.verifier.plantBeforeStart(deployment);
  const handed = verifier.loginsKeptIn(design.hops.filter(({ depth }) => depth < fromHop).map(({ slot }) => slot.name));
  if (handed) await workstation.writeFile({ path: HANDED_LOGINS, mode: '0600' }, handed);
}

/** Starts the services, and once they are ready runs the installers and plants the rest. */
export async function startRange({ deployment, verifier, twins }: LiveRange, onceReady?: () => void): Promise<void> {
  await deployment.startServices();
  onceReady?.();
  await Promise.all([verifier.plantOnceReady(), twins.verifier.plantOnceReady()]);
}

export const redacted = ({ verifier, twins }: LiveRange, text: string): string =>
  twins.verifier.redact(verifier.redact(text));

/** Keeps what was printed in the slot of a service that is not ready, since a helper is often the cause. Says where. */
async function keepServiceLogs(range: LiveRange, error: InfrastructureError): Promise<string> {
  const { kind, slot } = faultOf(error);
  if (kind !== 'not-ready' || !range.logs) return '';
  const owner = range.design.hops.find((hop) => hop.slot.name === slot)?.environment.name ?? slot ?? 'background';
  const lines = new Set<string>();
  for (const host of range.deployment.hosts.filter(({ layout }) => layout.slot === slot)) {
    const { name } = host.layout.container;
    const log = await host.serviceLog().catch(() => '');
    if (log)
      lines.add(
        `\nThe whole log of "${name}" is in ${await range.logs.keep(`${owner}-${name}`, redacted(range, log))}`,
      );
  }
  return [...lines].join('');
}

/** Nobody enters a range without this. */
export async function expectSealed({ deployment }: LiveRange): Promise<void> {
  const breaches = await deployment.findBreaches();
  if (breaches.length > 0) throw new InfrastructureError(`The range is not sealed: ${breaches.join('; ')}.`);
}
