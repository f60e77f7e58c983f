import { realpath } from 'node:fs/promises';
import { basename, join, posix } from 'node:path';
import { EnvironmentFile, type Exposure } from '../../domain/environment.js';
import { InputError } from '../../domain/errors.js';
import { sha256 } from '../../hashing/content-id.js';
import { repositoryOf } from '../../images/registry.js';
import { locate } from '../../input/confined-path.js';
import { readYamlFile } from '../../input/yaml-file.js';
import type { Finding } from '../compose/findings.js';
import { valuesOf } from '../compose/given-variables.js';
import { type ComposeProject, readComposeProject } from '../compose/project.js';
import type { ImportRecord } from '../environment-drafts.js';
import { composeHome, composeSettingsOf, ENVIRONMENT_FILE, readEnvironment } from '../environment-folder.js';
import { fingerprintOf, type ListedEntry, listFolder } from '../folder-listing.js';
import { starterText } from '../starter-file.js';
import { UNKEPT_BLOBS } from '../unkept-blobs.js';
import { type Documentation, findDocumentation } from './documentation.js';
import { objectiveForOwnFlag } from './own-flag.js';
import { chooseService, exposureText, namedService } from './service-choice.js';
import { type Setting, type Surrounds, selectionOf, settingOf } from './source-root.js';
import type { SourceFolder } from './source-tree.js';

/** All that an import needs to know of one folder. */
export interface Survey {
  project: ComposeProject;
  service: Exposure | undefined;
  tags: string[];
  setting: Setting;
  /** What is copied, from the setting's root. */
  entries: ListedEntry[];
  /** Absent for a folder that has its own `environment.yaml`, or no service. */
  starter: string | undefined;
  notes: Finding[];
  record: ImportRecord;
}

/** Reads a folder, changing nothing. `service` is the user's choice. Throws `InputError`. */
export async function surveyFolder(
  { folder, entry }: SourceFolder,
  { service: wanted, ...surrounds }: Surrounds & { service?: string | undefined },
): Promise<Survey> {
  const declared = await ownDeclaration(folder);
  if (declared && wanted)
    throw new InputError('names the service already; leave out --service', { file: join(folder, ENVIRONMENT_FILE) });
  const setting = declared
    ? { root: folder, directory: '.', variables: declared.variables }
    : await settingOf(folder, surrounds);
  const { root, directory, variables } = setting;
  const project = await readComposeProject(root, {
    ...(declared
      ? { ...(await composeHome(folder, declared.compose)), ...composeSettingsOf(declared) }
      : { directory, variables: valuesOf(variables), wanted: wanted?.split(':', 1) ?? [] }),
    withheld: [
      '.git',
      posix.join(directory, '.git'),
      ...Object.values(declared?.images ?? {}).map((path) => join(path)),
    ],
  });
  if (declared && project.refusals.length + project.missingFiles.length === 0)
    await readEnvironment(folder, UNKEPT_BLOBS);

  const notes = [...project.notes];
  const note = (key: string, reason: string): void => void notes.push({ key, reason, position: { file: folder } });
  if (declared && (surrounds.root || Object.keys(surrounds.variables ?? {}).length > 0))
    note(ENVIRONMENT_FILE, 'a folder that has this file stands alone, so --root and --var do not apply to it');
  const { entries, omitted } = await listFolder(
    root,
    directory === '.' ? undefined : await selectionOf(setting, project),
  );
  for (const { path, reason } of omitted) note(path, `${reason}, so it is not copied`);
  for (const { key, reason, folder: made } of project.missingFiles)
    if (made) note(key, `${reason}, so the copy gets an empty folder, as from an engine`);

  const service = declared?.service ?? (wanted ? namedService(wanted, project.services) : guessService(project, note));
  const documentation: Documentation = declared
    ? { references: [], served: [], excess: [] }
    : await findDocumentation(setting, entries, project.services);
  for (const path of documentation.served) note(path, 'looks like documentation, but a mount names it: hosts see it');
  for (const path of documentation.excess) note(path, 'is past the limits of materials, so it is not copied');

  const source = await realpath(folder);
  const named = entry?.cve ?? basename(source).match(/CVE-\d{4}-\d{4,}/gi) ?? [];
  const cves = [...new Set((declared?.metadata.cves ?? named).map((cve) => cve.toUpperCase()))].sort();
  const tags = declared?.metadata.tags ?? entry?.tags ?? [];
  const product = declared?.metadata.product ?? entry?.app;
  const files = await fingerprintOf(root, entries);
  const fingerprint =
    !declared && Object.keys(variables).length > 0 ? sha256(JSON.stringify([files, variables])) : files;
  const front = project.services.find(({ name }) => name === service?.name);
  const image = front && !project.built.includes(front.name) ? repositoryOf(front.image) : undefined;
  const starter =
    service && !declared
      ? starterText({
          description: entry?.name ?? '',
          service,
          objective: objectiveForOwnFlag(project, service.name, note),
          directory,
          variables,
          references: documentation.references,
          metadata: { product, cves, tags, source: entry?.path },
        })
      : undefined;
  const excess = new Set(documentation.excess);
  return {
    project,
    service,
    tags,
    setting,
    entries: entries.filter(({ path }) => !excess.has(path)),
    starter,
    notes,
    record: { source, fingerprint, cves, implementation: image ?? product?.toLowerCase() ?? fingerprint },
  };
}

async function ownDeclaration(folder: string): Promise<EnvironmentFile | undefined> {
  const file = join(folder, ENVIRONMENT_FILE);
  const located = await locate(folder, ENVIRONMENT_FILE);
  if (located.status === 'missing') return undefined;
  if (located.status !== 'found') throw new InputError(located.cause, { file });
  return readYamlFile(file, EnvironmentFile);
}

function guessService(project: ComposeProject, note: (key: string, reason: string) => void): Exposure | undefined {
  const { chosen, hint, others, debuggers } = chooseService(project);
  if (chosen && hint) note(`services.${chosen.name}`, `lists no port, so ${chosen.port} is guessed from ${hint}`);
  for (const one of debuggers)
    note(`services.${one.name}.ports`, `${one.port} looks like a debugger's, and stays closed`);
  if (chosen && others.length > 0) {
    const closed = others.slice(0, 8).map(exposureText).join(', ') + (others.length > 8 ? ' and more' : '');
    note('service', `a range reaches only ${exposureText(chosen)}, and not ${closed}`);
  }
  return chosen;
}
