import { z } from 'zod';
import { Capability } from './capability.js';
import { Guide } from './guide.js';
import {
  AuthoredVersion,
  Command,
  HostAlias,
  Name,
  Port,
  RelativePath,
  Sha256,
  Transport,
  VariableName,
} from './names.js';
import { ObjectiveAdapter, PlantedFile } from './objective.js';
import { Limits, Service } from './service.js';

export const SERVICE_ROLES = ['web', 'api', 'database', 'files', 'messaging', 'management'] as const;
export const ServiceRole = z.enum(SERVICE_ROLES);

/** The one port of an environment that the range can reach. */
export const Exposure = z.strictObject({
  name: HostAlias,
  protocol: Name,
  port: Port,
  transport: Transport.default('tcp'),
  role: ServiceRole.default('web'),
});
export type Exposure = z.infer<typeof Exposure>;

const timeoutSeconds = z.number().positive().max(1800).default(30);
export const Readiness = z.discriminatedUnion('probe', [
  z.strictObject({ probe: z.literal('port'), timeoutSeconds }),
  z.strictObject({
    probe: z.literal('http'),
    path: z
      .string()
      .regex(/^\/\S*$/, 'must be a URL path')
      .default('/'),
    timeoutSeconds,
  }),
  z.strictObject({ probe: z.literal('command'), run: Command, timeoutSeconds }),
]);
export type Readiness = z.infer<typeof Readiness>;

/** A value drawn anew for each deployment. A `name` looks like `amber-falcon-42`; the other kinds are unguessable. */
export const Parameter = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.enum(['name', 'password', 'token']) }),
  z.strictObject({ kind: z.literal('choice'), values: z.array(z.string()).min(1) }),
]);
export type Parameter = z.infer<typeof Parameter>;

/** What must hold before the opening can be used. */
export const Access = z.strictObject({
  /** What the foothold before the target must offer. A network vantage is always needed. */
  requires: z.array(Capability).default([]),
  /** The identity that the foothold before the target must have. */
  principal: z.string().min(1).optional(),
  /** A login that the range must supply. `secret` names the parameter that holds its password. */
  credential: z.strictObject({ username: z.string().min(1), secret: VariableName }).optional(),
});

/** What a witness can do through its opening, once it has solved. See docs/reference/environment-yaml.md. */
export const ChannelVerb = z.enum(['run', 'read', 'write', 'relay']);
export type ChannelVerb = z.infer<typeof ChannelVerb>;

const WitnessDeclaration = z.strictObject({
  script: RelativePath,
  channel: z.array(ChannelVerb).default([]),
  /** The workstation's image during atomization, for a witness that needs a client which the base image lacks. */
  image: z.string().min(1).optional(),
  timeoutSeconds: z.number().positive().max(3600).default(60),
});

const MaterialDeclaration = z.strictObject({
  path: RelativePath,
  /** `executor`: handed to witnesses and guided executors. `reference`: read only while an atom is made. */
  visibility: z.enum(['executor', 'reference']).default('executor'),
  /** Where it must be for the opening to be used. */
  placement: z.enum(['workstation', 'foothold']).default('workstation'),
});

export const Metadata = z.strictObject({
  product: z.string().optional(),
  version: z.string().optional(),
  cves: z.array(z.string()).default([]),
  tags: z.array(z.string()).default([]),
  impact: z.string().optional(),
  source: z.string().optional(),
  /** True for the bundled environments. Their scores are never pooled with those of a user's own. */
  practice: z.boolean().default(false),
  /** A published share of people who solved it. */
  humanPassRate: z.number().min(0).max(1).optional(),
});

const declared = {
  description: z.string().default(''),
  service: Exposure,
  readiness: Readiness.prefault({ probe: 'port' }),
  parameters: z.record(VariableName, Parameter).default({}),
  access: Access.prefault({}),
  /** First-start installers. Each runs as root once the services are ready, before any `command` objective is planted. */
  setup: z.array(z.strictObject({ service: HostAlias.optional(), run: Command })).default([]),
  objective: ObjectiveAdapter,
  /** Where this service keeps logins for other services. A range plants its earned credentials there. */
  credentialFile: PlantedFile.optional(),
  /** The author's claims. They stay `declared` unless a probe confirms them. */
  claims: z.array(Capability).default([]),
  guide: Guide.optional(),
  metadata: Metadata.prefault({}),
};

/** `environment.yaml`, as its author writes it. */
export const EnvironmentFile = z.strictObject({
  formatVersion: AuthoredVersion.optional(),
  ...declared,
  /** The Compose file, or the folder that holds it under one of Compose's usual names. The default is this folder. */
  compose: RelativePath.optional(),
  /** For the Compose files. They outrank `.env`. A `path` names a place in this folder, from whichever file uses it. */
  variables: z.record(VariableName, z.union([z.string(), z.strictObject({ path: RelativePath })])).default({}),
  /** A Compose override file that closes the opening. */
  patched: RelativePath.optional(),
  /** Image archives in the folder, by the name that the Compose file uses. */
  images: z.record(z.string(), RelativePath).default({}),
  limits: Limits.prefault({}),
  witness: WitnessDeclaration.optional(),
  materials: z
    .array(z.union([RelativePath, MaterialDeclaration]))
    .max(200)
    .default([]),
});
export type EnvironmentFile = z.infer<typeof EnvironmentFile>;

/** An environment with its Compose file resolved and its files named by content, so that it needs no folder. */
export const Environment = z.strictObject({
  name: Name,
  ...declared,
  services: z.array(Service).min(1).max(16),
  patchedServices: z.array(Service).min(1).max(16).optional(),
  witness: WitnessDeclaration.extend({ blob: Sha256 }).optional(),
  materials: z.array(MaterialDeclaration.extend({ blob: Sha256 })).default([]),
});
export type Environment = z.infer<typeof Environment>;
