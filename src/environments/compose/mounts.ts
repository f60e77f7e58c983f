import { posix } from 'node:path';
import type { Blobs } from '../../domain/blobs.js';
import { HostPath } from '../../domain/names.js';
import type { Mount } from '../../domain/service.js';
import { namesTheMachine } from '../../input/confined-path.js';
import { isReservedTarget } from '../../input/mount-rules.js';
import { suggestionFor } from '../../input/near-name.js';
import type { TreeCopier } from '../../input/tree-copier.js';
import { Field } from './field.js';
import type { Findings } from './findings.js';
import type { Lookup } from './interpolation.js';
import type { ProjectFiles } from './project-files.js';
import { longTmpfsOptions, shortTmpfsOptions } from './tmpfs-options.js';

export const MAX_MOUNTS = 128;

export interface MountSources {
  files: ProjectFiles;
  project: Field;
  copier: TreeCopier;
  blobs: Pick<Blobs, 'put'>;
  findings: Findings;
  lookupFor(field: Field): Lookup;
  /** The first value in a text that is drawn only at deployment. */
  parameterIn(text: string): string | undefined;
}

/** One item of `volumes`, `tmpfs`, `secrets` or `configs`, before its source is looked at. */
interface Request {
  kind: 'bind' | 'volume' | 'tmpfs' | 'secrets' | 'configs';
  source: string;
  target: string;
  readOnly: boolean;
  tmpfs?: Mount['tmpfs'];
  field: Field;
}

export interface ServiceMounts {
  /** Binds and volumes: what `volumes_from` passes on. */
  volumes: Mount[];
  /** Secrets, configs and tmpfs. */
  unshared: Mount[];
}

type Content = Pick<Mount, 'source' | 'entries'>;

const ENGINE_SOCKET = /(docker|podman|containerd|crio|dockershim|buildkitd)\.sock$|docker_engine$/;
const MODES = [
  'ro',
  'rw',
  'z',
  'Z',
  'nocopy',
  'cached',
  'delegated',
  'consistent',
  'shared',
  'slave',
  'private',
  'rshared',
  'rslave',
  'rprivate',
];
const COPIED = 'a mount is a private copy, so only its source, its target and whether it is read-only count';

/** A service's own mounts. Of two with one target the later wins, which is how Compose merges files. */
export async function readMounts(name: string, service: Field, sources: MountSources): Promise<ServiceMounts> {
  const { findings } = sources;
  const requests = [
    ...(service.get('volumes')?.items() ?? []).flatMap((item) =>
      item.tree.kind === 'map' ? longVolume(item, findings) : shortVolume(item, findings),
    ),
    ...(service.get('tmpfs')?.oneOrMany() ?? []).map((item) => tmpfs(item, findings)),
    ...(['secrets', 'configs'] as const).flatMap((kind) =>
      (service.get(kind)?.items() ?? []).map((item) => grantedFile(kind, item, findings)),
    ),
  ];
  const mounts: ServiceMounts = { volumes: [], unshared: [] };
  const excess = requests[MAX_MOUNTS];
  if (excess) {
    findings.refuse(excess.field, `the service has more than the limit of ${MAX_MOUNTS} mounts`);
    return mounts;
  }
  for (const [target, request] of new Map(requests.map((item) => [targetOf(item), item]))) {
    if (isReservedTarget(target)) findings.refuse(request.field, `nothing can be mounted over ${target}`);
    const content = await contentOf({ ...request, target }, name, sources);
    const list = request.kind === 'bind' || request.kind === 'volume' ? mounts.volumes : mounts.unshared;
    const options = Object.keys(request.tmpfs ?? {}).length > 0 && { tmpfs: request.tmpfs };
    if (content)
      list.push({ source: content.source, target, readOnly: request.readOnly, entries: content.entries, ...options });
  }
  return mounts;
}

function targetOf({ target, field }: Request): string {
  const clean = posix.resolve('/', target);
  if (target.startsWith('/') && HostPath.safeParse(clean).success) return clean;
  throw field.error(`the target "${target}" must be an absolute path`);
}

function shortVolume(field: Field, findings: Findings): Request {
  const text = field.text();
  const drive = /^[A-Za-z]:(?=\\|\/.*:\/)/.exec(text)?.[0] ?? '';
  const [first = '', target, options, ...extra] = text.slice(drive.length).split(':');
  if (first === '' || target === '' || extra.length > 0)
    throw field.mismatch('TARGET, SOURCE:TARGET or SOURCE:TARGET:MODE');
  if (target === undefined) return { kind: 'volume', source: '', target: first, readOnly: false, field };
  const modes = options?.split(',') ?? [];
  const unknown = modes.find((mode) => !MODES.includes(mode));
  if (unknown !== undefined) throw field.error(`"${unknown}" is not a mount mode; use ro or rw`);
  if (modes.some((mode) => mode !== 'ro' && mode !== 'rw')) findings.note(field, COPIED);
  const source = drive + first;
  const kind = source.startsWith('.') || namesTheMachine(source) ? 'bind' : 'volume';
  return { kind, source, target, readOnly: modes.includes('ro'), field };
}

function longVolume(field: Field, findings: Findings): Request[] {
  const optionKeys = ['bind', 'volume', 'tmpfs', 'image', 'consistency'];
  field.only(['type', 'source', 'target', 'read_only', ...optionKeys]);
  const kind = field.require('type').choice(['bind', 'volume', 'tmpfs', 'image', 'npipe', 'cluster']);
  if (kind !== 'bind' && kind !== 'volume' && kind !== 'tmpfs') {
    findings.refuse(field, `a mount of type ${kind} is not supported; use bind, volume or tmpfs`);
    return [];
  }
  const subpath = field.get('volume')?.get('subpath');
  if (subpath) findings.refuse(subpath, 'a volume can only be mounted whole');
  else if (kind !== 'tmpfs')
    for (const option of optionKeys.flatMap((key) => field.get(key) ?? [])) findings.note(option, COPIED);
  const source = (kind === 'bind' ? field.require('source') : field.get('source'))?.text() ?? '';
  const target = field.require('target');
  const unset = [...(field.get('source')?.unset ?? []), ...target.unset];
  const whole = new Field({ ...field.tree, at: { ...field.tree.at, unset } }, field.key);
  if (kind === 'bind' && source === '') throw whole.error('the source of a bind must not be empty');
  return [
    {
      kind,
      source,
      target: target.text(),
      readOnly: field.get('read_only')?.flag() ?? false,
      field: whole,
      ...(kind === 'tmpfs' && { tmpfs: longTmpfsOptions(field.get('tmpfs')) }),
    },
  ];
}

function tmpfs(field: Field, findings: Findings): Request {
  const [target = '', options = ''] = field.text().split(':');
  const readOnly = options.split(',').includes('ro');
  return { kind: 'tmpfs', source: '', target, readOnly, field, tmpfs: shortTmpfsOptions(field, options, findings) };
}

function grantedFile(kind: 'secrets' | 'configs', field: Field, findings: Findings): Request {
  const long = field.tree.kind === 'map' ? field.only(['source', 'target', 'uid', 'gid', 'mode']) : undefined;
  for (const option of ['uid', 'gid', 'mode'].flatMap((key) => long?.get(key) ?? [])) findings.note(option, COPIED);
  const source = (long?.require('source') ?? field).text();
  const target = posix.resolve(kind === 'secrets' ? '/run/secrets' : '/', long?.get('target')?.text() || source);
  return { kind, source, target, readOnly: true, field };
}

async function contentOf(request: Request, service: string, sources: MountSources): Promise<Content | undefined> {
  const { kind, source, target, field } = request;
  if (kind === 'bind') return copied(field, source, sources, true);
  if (kind === 'tmpfs') return { source: `tmpfs:${service}:${target}`, entries: [] };
  if (kind === 'volume' && source === '') return { source: `volume:${service}:${target}`, entries: [] };

  const section = kind === 'volume' ? 'volumes' : kind;
  const definitions = new Map(sources.project.get(section)?.entries());
  const definition = definitions.get(source);
  if (!definition) {
    const hint =
      suggestionFor(source, [...definitions.keys()]) || (kind === 'volume' ? '; a path must start with "./"' : '');
    throw field.error(`"${source}" is not defined under the top-level key "${section}"${hint}`);
  }
  return kind === 'volume' ? { source: `volume:${source}`, entries: [] } : definedFile(definition, sources);
}

async function definedFile(definition: Field, sources: MountSources): Promise<Content | undefined> {
  const [given, second] = ['file', 'content', 'environment'].flatMap((key) => definition.get(key) ?? []);
  if (second) throw second.error(`cannot be combined with ${given?.key}`);
  if (!given) {
    // These are refused where they are defined.
    if (sources.findings.refusals.some(({ key }) => key.startsWith(`${definition.key}.`))) return undefined;
    throw definition.error('needs "file", "environment" or, for a config, "content"');
  }
  if (definition.get('file')) return copied(given, given.text(), sources);
  const text = definition.get('content') ? given.text() : sources.lookupFor(given)(given.text());
  if (text === undefined) {
    sources.findings.refuse(given, `${given.text()} is not set in .env, and the machine's variables are never read`);
    return undefined;
  }
  const parameter = sources.parameterIn(text);
  if (parameter)
    sources.findings.refuse(given, `${parameter} is not filled in inside a file; pass it in "environment"`);
  const blob = await sources.blobs.put(Buffer.from(text));
  return { source: definition.key.replace('s.', ':'), entries: [{ kind: 'file', path: '', blob, executable: false }] };
}

async function copied(
  field: Field,
  written: string,
  { files, copier, findings }: MountSources,
  isBind = false,
): Promise<Content | undefined> {
  const located = await files.locate(field.path(written));
  if (located.status !== 'found') {
    // A name with an extension was meant to be a file.
    const made =
      isBind && !posix.extname(written) && field.unset.length === 0 ? posix.normalize(field.path(written)) : undefined;
    if (ENGINE_SOCKET.test(written))
      findings.refuse(field, `${written} is a container engine's socket, which gives control of the machine`);
    else if (located.status === 'missing') findings.miss(field, `${written} ${located.cause}`, made);
    else findings.refuse(field, `${written} ${located.cause}`);
    return undefined;
  }
  const tree = await copier.copy(located);
  if ('refusal' in tree) {
    findings.refuse(field, tree.refusal);
    return undefined;
  }
  if (tree.withheld.length > 0) findings.note(field, `the copy of ${written} leaves out ${tree.withheld.join(', ')}`);
  return { source: located.path, entries: tree.entries };
}
