// What every isolation offers. A sandbox, a deployment, a host and a running process are handles, whose calls are
// asynchronous, take and give plain data or bytes, and fail with a `Fault`. One byte stream can therefore carry them.
import type { ImageLock } from '../domain/atom.js';
import type { Enforcement } from '../domain/certificate.js';
import { InfrastructureError, InputError, messageOf, UnsupportedMachineError } from '../domain/errors.js';
import type { HostLayout, Layout } from '../domain/layout.js';
import type { Transport } from '../domain/names.js';
import type { PlantedFile } from '../domain/objective.js';
import type { CommandRunner, ExecOptions, ExecResult } from '../domain/process.js';
import type { Incident } from '../domain/run.js';
import type { Flow, OutsideAttempts } from '../domain/run-event.js';
import type { ImageCache } from '../images/image-cache.js';

export interface Isolation {
  open(cacheFolder: string): Promise<Sandbox>;
  /** Names each missing prerequisite and its fix. It never rejects, on any platform. */
  checkMachine(cacheFolder: string): Promise<MachineReport>;
}

export interface MachineReport {
  /** Whether every check holds that ranges are refused without. A check that holds has an empty `fix`. */
  ok: boolean;
  checks: { name: string; ok: boolean; required: boolean; detail: string; fix: string }[];
}

/** There is no other way to start a range's processes, and no unsealed one. */
export interface Sandbox {
  /** The cache stays with the caller. A deployment names its images by digest. */
  readonly images: ImageCache;
  readonly enforcement: Enforcement;
  /** Every host is up and idle when this resolves, so that files can be planted before its service starts. */
  deploy(layout: Layout, sources: Sources): Promise<Deployment>;
}

/** The digest of each image that a layout names, and the content of each file that it mounts, by digest. */
export type Sources = { images: ImageLock; contents: Readonly<Record<string, Uint8Array>> };

/** One running range. It ends when it is disposed of, or when the process that deployed it dies. */
export interface Deployment extends AsyncDisposable {
  readonly layout: Layout;
  readonly hosts: readonly Host[];
  host(name: string): Host;
  /** A service that exits or misses its deadline is a `not-ready` fault. */
  startServices(): Promise<void>;
  /** Empty when the range is sealed. */
  findBreaches(): Promise<string[]>;
  /** The new connections since the last call. */
  takeFlows(): Promise<Flow[]>;
  /** Forgets every flow so far, read or not, which makes later readings cheaper. Never call it while an actor works. */
  clearFlows(): Promise<void>;
  /** What these hosts, or all, have tried to reach outside the range since each was last asked. Most give no entry. */
  takeOutsideAttempts(hosts?: readonly string[]): Promise<OutsideAttempts[]>;
  /** Opens connections from a host's address, without running anything on that host, and says which answered. */
  knockFrom(host: string, knocks: readonly Knock[]): Promise<boolean[]>;
  /** Finds single lines of text in what the deployment added to its images. */
  searchHosts(texts: readonly string[]): Promise<Sighting[]>;
  searchImages(texts: readonly string[]): Promise<Sighting[]>;
  /** Services that have exited and caps that were hit, on these hosts or on all. A disk shows only while it is full. */
  incidents(hosts?: readonly string[]): Promise<Incident[]>;
}

export type Knock = { kind: Transport | 'http'; address: string; port: number; path?: string };
/** `place` is a path in the host, or a description. */
export type Sighting = { host: string; place: string; text: string };

/** Every host has a BusyBox here, whatever its image, for root alone. */
export const HOST_BUSYBOX = '/.channel/busybox';
export const MAX_READ_BYTES = 16 << 20;
export const MAX_LOG_BYTES = 1 << 20;

export interface Host extends CommandRunner {
  readonly name: string;
  readonly layout: HostLayout;
  /** The service's exit status, once it has exited. */
  serviceStatus(): Promise<number | undefined>;
  /** What the service has printed so far, even once it has exited. Beyond `MAX_LOG_BYTES`, the start and the end. */
  serviceLog(): Promise<string>;
  /** Runs a script of the harness's own as root, with `HOST_BUSYBOX` as `$0`, so it works on any image. */
  shell(text: string, args?: readonly string[], options?: ExecOptions): Promise<ExecResult>;
  /** The content is never in a process list. */
  writeFile(file: PlantedFile, content: string | Uint8Array, options?: { append?: boolean }): Promise<void>;
  /** The whole file, or undefined if there is none. Beyond `maxBytes` or else `MAX_READ_BYTES`, a `too-large` fault. */
  readFile(path: string, options?: { maxBytes?: number }): Promise<Uint8Array | undefined>;
}

/** A failed call, as plain data. `slot` is that of a service that is not ready. */
export interface Fault {
  kind: 'input' | 'unsupported-machine' | 'infrastructure' | 'not-ready' | 'too-large';
  message: string;
  slot?: string | undefined;
}

/** What a call rejects with: one of the product's own errors, which carries the fault. */
export function errorOf(fault: Fault): Error {
  if (fault.kind === 'input') return new InputError(fault.message);
  if (fault.kind === 'unsupported-machine') return new UnsupportedMachineError(fault.message);
  return Object.assign(new InfrastructureError(fault.message), { kind: fault.kind, slot: fault.slot });
}

export function faultOf(error: unknown): Fault {
  const message = messageOf(error);
  if (error instanceof InputError) return { kind: 'input', message };
  if (error instanceof UnsupportedMachineError) return { kind: 'unsupported-machine', message };
  const { kind = 'infrastructure', slot }: Partial<Fault> = error instanceof InfrastructureError ? error : {};
  return { kind, message, ...(slot && { slot }) };
}
