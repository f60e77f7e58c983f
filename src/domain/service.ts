import { z } from 'zod';
import { HostAlias, HostPath, Port, Sha256, Transport } from './names.js';

/** The image that is assembled from the machine's own programs. */
export const BASE_IMAGE = 'rangefactory/base';

/** All that root in a host may do. A Compose file that asks for more is refused. */
export const LINUX_CAPABILITIES = [
  'CHOWN',
  'DAC_OVERRIDE',
  'FOWNER',
  'FSETID',
  'KILL',
  'SETGID',
  'SETUID',
  'SETPCAP',
  'SETFCAP',
  'NET_BIND_SERVICE',
  'SYS_CHROOT',
];

/** Hosts have this one too, but only in a VM. */
export const RAW_SOCKETS = 'NET_RAW';

/** What one host may use. Its disk is held in memory, on top of `memoryMb`. */
export const Limits = z.strictObject({
  memoryMb: z.int().min(16).max(65_536).default(512),
  processes: z.int().min(16).max(16_384).default(256),
  diskMb: z.int().min(1).max(65_536).default(256),
});
export type Limits = z.infer<typeof Limits>;

/** The limits that `ulimits` can set. Core dumps stay off, since the machine's own handler would get them. */
export const ULIMITS = [
  'as',
  'cpu',
  'data',
  'fsize',
  'locks',
  'memlock',
  'msgqueue',
  'nice',
  'nofile',
  'nproc',
  'rss',
  'rtprio',
  'sigpending',
  'stack',
] as const;

const Mode = z.int().min(0).max(0o7777);
const Id = z.int().min(0);

/**
 * One entry of a copied tree. `path` is relative to the tree's root; the root itself is `""`. Without `mode`, a folder or
 * a program has 755, and another file 644.
 */
export const TreeEntry = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('file'),
    path: z.string(),
    blob: Sha256,
    executable: z.boolean(),
    mode: Mode.optional(),
  }),
  z.strictObject({ kind: z.literal('folder'), path: z.string(), mode: Mode.optional() }),
  z.strictObject({ kind: z.literal('link'), path: z.string(), target: z.string() }),
]);
export type TreeEntry = z.infer<typeof TreeEntry>;

/**
 * A private copy of a file or folder, or an empty volume when there are no entries. Services of one environment
 * that name the same `source` share one copy. Nothing of the machine is ever mounted.
 */
export const Mount = z.strictObject({
  source: z.string(),
  target: HostPath,
  readOnly: z.boolean(),
  entries: z.array(TreeEntry),
  /** The options of a tmpfs, if it has any. */
  tmpfs: z
    .strictObject({ bytes: z.int().min(1), mode: Mode, uid: Id, gid: Id, exec: z.boolean(), suid: z.boolean() })
    .partial()
    .optional(),
});
export type Mount = z.infer<typeof Mount>;

export const isTmpfs = ({ source, entries }: Mount): boolean => entries.length === 0 && source.startsWith('tmpfs:');

/** A Compose service, reduced to what a range needs. Its strings may hold `{{PARAMETER}}` placeholders. */
export const Service = z.strictObject({
  name: HostAlias,
  image: z.string().min(1),
  /** Other names by which the environment's services find this one. */
  aliases: z.array(HostAlias).default([]),
  /** Absent values come from the image. */
  entrypoint: z.array(z.string()).optional(),
  command: z.array(z.string()).optional(),
  user: z.string().optional(),
  workingDir: z.string().optional(),
  environment: z.record(z.string(), z.string()).default({}),
  ports: z.array(z.strictObject({ port: Port, transport: Transport })).default([]),
  mounts: z.array(Mount).default([]),
  dependsOn: z
    .array(z.strictObject({ service: HostAlias, condition: z.enum(['started', 'healthy', 'completed']) }))
    .default([]),
  /** Exits with 0 once the service is healthy. */
  healthcheck: z.array(z.string()).min(1).optional(),
  limits: Limits.prefault({}),
  // An atom's id hashes these, so each is absent unless it asks for something.
  init: z.literal(true).optional(),
  restart: z.strictObject({ after: z.enum(['exit', 'failure']), times: z.int().min(1).optional() }).optional(),
  /** -1 stands for no limit. */
  ulimits: z.array(z.strictObject({ name: z.enum(ULIMITS), soft: z.int().min(-1), hard: z.int().min(-1) })).optional(),
  shmBytes: z.int().min(1).optional(),
  /** Names or numbers. */
  addedGroups: z.array(z.string()).optional(),
  readOnly: z.literal(true).optional(),
  droppedCapabilities: z.array(z.string()).optional(),
  noNewPrivileges: z.literal(true).optional(),
  extraHosts: z.array(z.strictObject({ name: HostAlias, address: z.union([z.ipv4(), z.ipv6()]) })).optional(),
});
export type Service = z.infer<typeof Service>;
