import type { Blobs } from '../../domain/blobs.js';
import { InputError } from '../../domain/errors.js';
import { isImageName } from '../../domain/locked-image.js';
import { placeholderFor, placeholdersIn } from '../../domain/placeholders.js';
import { Limits, type Service } from '../../domain/service.js';
import { expectFolder } from '../../input/confined-path.js';
import { TreeCopier } from '../../input/tree-copier.js';
import { UNKEPT_BLOBS } from '../unkept-blobs.js';
import { agentBoxAmong } from './agent-box.js';
import { readCommand, readHealthcheck } from './commands.js';
import { Field } from './field.js';
import { type Finding, Findings, findingText, type MissingFile } from './findings.js';
import { readHostSettings } from './host-settings.js';
import { readLimits } from './limits.js';
import { type MountSources, readMounts } from './mounts.js';
import { readPorts } from './ports.js';
import { ProjectFiles } from './project-files.js';
import { type OpenOptions, openProject } from './project-opening.js';
import { screenProject, screenService } from './screening.js';
import { readVariables, type VariableSources } from './variables.js';
import { hostNameOf, type Member, needsOf, wireServices } from './wiring.js';

export const MAX_SERVICES = 16;

export interface ComposeOptions extends OpenOptions {
  /** For each service that sets none of its own. */
  limits?: Limits;
  /** Receives mounted files. Without it they are hashed, and not kept. */
  blobs?: Pick<Blobs, 'put'>;
  /** Paths, relative to the folder, that are left out of every mounted copy. */
  withheld?: readonly string[];
  /** Services that run even if they look like an agent's own container. */
  wanted?: readonly string[];
}

export interface ComposeProject {
  name: string;
  /** The Compose files that were merged, relative to the folder. */
  files: string[];
  /** By name. They may be deployed only when there is no refusal and no missing file. */
  services: Service[];
  /** Each service as it was written, after merging. */
  definitions: Map<string, Field>;
  /** Another harness's container for its agent, which is not among the services. */
  agentBox: Field | undefined;
  /** The folders, links and files that were passed in reading the project. Of a mounted folder, only its own path. */
  trail: ReadonlySet<string>;
  /** The names of the services that have `build:`. */
  built: string[];
  /** The ports under `expose`, by service. */
  exposed: Map<string, Service['ports']>;
  refusals: Finding[];
  /** Keys that have no effect in a range, or not quite the one that they seem to ask for. */
  notes: Finding[];
  /** Sources of binds, secrets and configs that do not exist. */
  missingFiles: MissingFile[];
}

interface Context extends MountSources, VariableSources {
  projectName: string;
  limits: Limits;
}

/**
 * Reads a Compose project without an engine, an image or the machine's variables. What a range will not run is
 * returned among the refusals. A project that is not valid Compose is an `InputError`.
 */
export async function readComposeProject(folder: string, options: ComposeOptions = {}): Promise<ComposeProject> {
  await expectFolder(folder);
  const findings = new Findings();
  try {
    return await readProject(folder, options, findings);
  } catch (error) {
    // What a refused file defines is missing, so its refusal is the likely cause.
    const unread = findings.refusals.filter(({ key }) => /^include(\.|$)|\.extends\.file$/.test(key));
    if (!(error instanceof InputError) || unread.length === 0) throw error;
    throw new InputError([...unread.map(findingText), error.message].join('\n'));
  }
}

async function readProject(folder: string, options: ComposeOptions, findings: Findings): Promise<ComposeProject> {
  const files = new ProjectFiles(folder, findings);
  const { name, paths, project, profiles, lookupFor } = await openProject(folder, files, options);
  const blobs = options.blobs ?? UNKEPT_BLOBS;
  const context: Context = {
    project,
    files,
    findings,
    blobs,
    lookupFor,
    projectName: name,
    limits: options.limits ?? Limits.parse({}),
    copier: new TreeCopier(folder, blobs, options.withheld ?? []),
    parameterIn: (text) =>
      placeholdersIn(text)
        .map(placeholderFor)
        .find((used) => Object.values(options.variables ?? {}).includes(used)),
  };

  screenProject(project, findings);
  const members = new Map<string, Member>();
  const listed = runningServices(project, profiles, findings);
  const box = agentBoxAmong(listed, options.wanted ?? [], findings);
  const running = listed.filter((one) => one !== box);
  if (running.length > MAX_SERVICES)
    findings.refuse(project.require('services'), `${running.length} services would run; the limit is ${MAX_SERVICES}`);
  for (const [serviceName, definition] of running) {
    screenService(withoutSpareIsolation(serviceName, definition, running, findings), findings);
    const service = await readService(serviceName, definition, context);
    members.set(serviceName, { definition, service, mounts: await readMounts(serviceName, definition, context) });
  }
  if (members.size > 0) wireServices(members, project, findings);

  return {
    name,
    files: paths,
    services: [...members.values()].map(({ service }) => service),
    definitions: new Map(running),
    agentBox: box?.[1],
    trail: files.trail,
    built: [...members].filter(([, { definition }]) => definition.get('build')).map(([serviceName]) => serviceName),
    exposed: new Map(
      [...members].map(([serviceName, { definition }]) => [
        serviceName,
        readPorts(definition.get('expose'), new Findings()),
      ]),
    ),
    refusals: findings.refusals,
    notes: findings.notes,
    missingFiles: findings.missingFiles,
  };
}

function runningServices(project: Field, profiles: readonly string[], findings: Findings): [string, Field][] {
  const section = project.get('services');
  const running = (section?.entries() ?? []).filter(([, definition]) => {
    const wanted =
      definition
        .get('profiles')
        ?.items()
        .map((item) => item.text()) ?? [];
    const off = wanted.length > 0 && !profiles.includes('*') && !wanted.some((profile) => profiles.includes(profile));
    const none = (definition.get('scale') ?? definition.get('deploy')?.get('replicas'))?.integer() === 0;
    if (off) findings.note(definition, `is left out: COMPOSE_PROFILES in .env does not name ${wanted.join(' or ')}`);
    else if (none) findings.note(definition, 'is left out: it has no replicas');
    return !off && !none;
  });
  // A refused include may be where the services are.
  if (running.length === 0 && findings.refusals.length === 0)
    throw (section ?? project).error('has no service that runs');
  return running.sort(([a], [b]) => (a < b ? -1 : 1));
}

/** A job that must finish before another service starts may ask for no network. Nobody is in the range by then. */
function withoutSpareIsolation(name: string, definition: Field, running: [string, Field][], findings: Findings): Field {
  const { tree } = definition;
  const mode = definition.get('network_mode');
  if (tree.kind !== 'map' || mode?.tree.kind !== 'scalar' || mode.text() !== 'none') return definition;
  const needs = running.flatMap(([, other]) => needsOf(other, findings));
  if (!needs.some(({ service, condition }) => service === name && condition === 'completed')) return definition;
  findings.note(mode, "it is on the environment's private network, and finishes before anyone enters the range");
  const entries = new Map([...tree.entries].filter(([key]) => key !== 'network_mode'));
  return new Field({ ...tree, entries }, definition.key);
}

/** Aliases, mounts and dependencies involve other services, and are left to `wireServices`. */
async function readService(name: string, definition: Field, context: Context): Promise<Service> {
  const { findings } = context;
  const entrypoint = readCommand(definition.get('entrypoint'), findings);
  const command = readCommand(definition.get('command'), findings);
  const healthcheck = readHealthcheck(definition.get('healthcheck'), findings);
  const user = definition.get('user')?.text();
  const workingDir = definition.get('working_dir');
  if (workingDir && !/^(\/|$)/.test(workingDir.text())) throw workingDir.mismatch('an absolute path');
  return {
    name: hostNameOf(definition, name),
    image: imageOf(name, definition, context),
    aliases: [],
    ...(entrypoint && { entrypoint }),
    ...(command && { command }),
    ...(user && { user }),
    ...(workingDir?.text() && { workingDir: workingDir.text() }),
    environment: await readVariables(definition, context),
    ports: readPorts(definition.get('ports'), findings),
    mounts: [],
    dependsOn: [],
    ...(healthcheck && { healthcheck }),
    limits: readLimits(definition, context.limits, findings),
    ...readHostSettings(definition, findings),
  };
}

function imageOf(name: string, definition: Field, { projectName, findings, parameterIn }: Context): string {
  const field = definition.get('image');
  const image = field?.text();
  if (field && image) {
    const parameter = parameterIn(image);
    if (parameter) throw field.error(`${parameter} is drawn for each deployment, but images are locked before that`);
    if (!isImageName(image)) throw field.mismatch('an image name, such as nginx:1.27');
    return image;
  }
  // A refused provider or `extends` may be what stands in for the image.
  const excused = findings.refusals.some(
    ({ key }) => key === `${definition.key}.provider` || key.endsWith('.extends.file'),
  );
  if (!definition.get('build') && !excused) throw definition.error('needs "image" or "build"');
  return `${projectName}-${name}`.toLowerCase();
}
