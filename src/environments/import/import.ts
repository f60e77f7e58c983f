import { existsSync } from 'node:fs';
import { mkdir, realpath, writeFile } from 'node:fs/promises';
import { basename, join, posix, relative } from 'node:path';
import { InputError, present } from '../../domain/errors.js';
import { locate } from '../../input/confined-path.js';
import { namesIn } from '../../workspace/record-folder.js';
import type { Workspace } from '../../workspace/workspace.js';
import { buildCommandsOf } from '../compose/build-commands.js';
import { addEnvironmentFolder, type ImportRecord, readImportRecord, writeImportRecord } from '../environment-drafts.js';
import { ENVIRONMENT_FILE, readEnvironment } from '../environment-folder.js';
import { environmentNameOf } from '../environment-name.js';
import { copyEntries } from '../folder-listing.js';
import { environmentFolders } from '../sources.js';
import { UNKEPT_BLOBS } from '../unkept-blobs.js';
import { chooseNames } from './import-names.js';
import { type Exclusion, whyEquivalent, whyNotDeployable, whyNotVerifiable } from './screening.js';
import type { Surrounds } from './source-root.js';
import { findSourceFolders, isWithin, type SourceFolder } from './source-tree.js';
import { type Survey, surveyFolder } from './survey.js';

export interface ImportOptions extends Surrounds {
  /** A dry run can do without one. */
  workspace?: Workspace | undefined;
  dryRun?: boolean | undefined;
  /** Also takes duplicates, and folders whose impact no flag can show. */
  all?: boolean | undefined;
  /** `SERVICE:PORT`, for a single folder. */
  service?: string | undefined;
}

export interface ImportOutcome extends SourceFolder {
  survey?: Survey;
  /** Its name in the workspace, unless it is left out. */
  name?: string;
  leftOut?: Exclusion;
  /** The commands that make its images. */
  builds?: string[];
}

/**
 * Copies the Compose folders at or under `directory` into a workspace, screened and deduplicated. In a tree, a folder
 * with a fault is left out. A single one that cannot be read, or that a real import cannot deploy, is an `InputError`.
 */
export async function importEnvironments(directory: string, options: ImportOptions): Promise<ImportOutcome[]> {
  const { workspace, dryRun } = options;
  const sources = await sourcesOutside(workspace, directory, options.root);
  const isSingle = sources[0]?.path === '.';
  if (options.service && !isSingle)
    throw new InputError('--service is for a single Compose folder, and this is a tree');
  const own = workspace ? await environmentFolders(workspace) : new Map<string, string>();
  const kept = new Map<string, ImportRecord>();
  for (const [name, folder] of own) {
    const record = await readImportRecord(folder);
    if (record) kept.set(name, record);
  }

  const leaveOutOnFault = async (outcome: ImportOutcome, step: () => Promise<void>): Promise<void> => {
    try {
      await step();
    } catch (error) {
      if (isSingle || !(error instanceof InputError)) throw error;
      outcome.leftOut = { kind: 'unreadable', reason: error.message };
    }
  };

  const outcomes: ImportOutcome[] = [];
  const admitted: { outcome: ImportOutcome; survey: Survey; source: string; listedAs: string | undefined }[] = [];
  for (const source of sources) {
    const outcome: ImportOutcome = { ...source };
    outcomes.push(outcome);
    await leaveOutOnFault(outcome, async () => {
      if (source.obstacle) throw new InputError(source.obstacle);
      const survey = await surveyFolder(source, options);
      if (workspace) await expectApart(workspace, survey);
      outcome.survey = survey;
      const earlier = importedBefore(survey.record, kept);
      const undeployable = earlier ? undefined : whyNotDeployable(survey);
      if (undeployable && isSingle && !dryRun)
        throw new InputError(`${directory} was not imported:\n${undeployable.reason}`);
      const leftOut =
        earlier ??
        undeployable ??
        (options.all ? undefined : (whyNotVerifiable(survey) ?? whyEquivalent(survey.record, kept)));
      if (leftOut) outcome.leftOut = leftOut;
      else {
        kept.set(`./${source.path}`, survey.record);
        admitted.push({ outcome, survey, source: survey.record.source, listedAs: source.entry?.path });
      }
    });
  }

  const taken = [...own.keys(), ...(workspace ? namesIn(workspace.environmentFolder).map(environmentNameOf) : [])];
  for (const [{ outcome, survey }, name] of chooseNames(admitted, taken)) {
    await leaveOutOnFault(outcome, async () => {
      const folderName = folderNameFor(name, survey);
      // Built images are named for their folder, so only a copy under the same name can be built from the source.
      const early =
        folderName === basename(survey.record.source)
          ? buildCommandsOf(survey.project, survey.setting.root, survey.setting.variables)
          : [];
      const builds = dryRun ? early : await copyIn(present(workspace, 'the workspace'), folderName, survey);
      Object.assign(outcome, { name, builds: builds.map(([, command]) => command) });
    });
  }
  return outcomes;
}

/** A tree may hold the workspace, whose own environments are passed over. A folder that is copied may not. */
async function sourcesOutside(
  workspace: Workspace | undefined,
  directory: string,
  wider?: string,
): Promise<SourceFolder[]> {
  const found = await findSourceFolders(directory, wider);
  if (!workspace) return found;
  const copies = existsSync(workspace.environmentFolder)
    ? await realpath(workspace.environmentFolder)
    : join(await realpath(workspace.folder), 'environments');
  const root = await realpath(directory);
  const advice = 'and an import never changes its source; use a workspace elsewhere, with -C';
  if (isWithin(copies, root)) throw new InputError(`is in the workspace already, ${advice}`, { file: directory });
  return found
    .filter(({ path }) => !isWithin(copies, join(root, path)))
    .map((source) =>
      isWithin(join(root, source.path), copies)
        ? { ...source, obstacle: `${source.folder} holds the workspace, ${advice}` }
        : source,
    );
}

/** A project may mount, or build from, a folder above its own. The workspace must not travel in that. */
async function expectApart(workspace: Workspace, { setting, entries }: Survey): Promise<void> {
  const place = relative(await realpath(setting.root), await realpath(workspace.folder));
  if (entries.some(({ path }) => path === join(place, basename(workspace.environmentFolder))))
    throw new InputError('uses a folder that holds the workspace; use a workspace elsewhere, with -C', {
      file: join(setting.root, setting.directory),
    });
}

function importedBefore(record: ImportRecord, kept: ReadonlyMap<string, ImportRecord>): Exclusion | undefined {
  const [name, earlier] = [...kept].find(([, { source }]) => source === record.source) ?? [];
  if (!earlier) return undefined;
  const changed = '. The source has changed since: remove the copy to import it afresh';
  return {
    kind: 'present',
    reason: `it is already imported as ${name}${earlier.fingerprint === record.fingerprint ? '' : changed}`,
  };
}

/** A folder that builds images keeps its own spelling where it can, so that those built earlier are found by name. */
function folderNameFor(name: string, { project, record }: Survey): string {
  const own = basename(record.source);
  return project.built.length > 0 && /^\w[\w.-]*$/.test(own) && environmentNameOf(own) === name ? own : name;
}

/** Returns the commands that build the copy's images. The copy appears only if it reads as an environment. */
async function copyIn(workspace: Workspace, folderName: string, survey: Survey): Promise<[string, string][]> {
  const { record, entries, starter, project } = survey;
  const root = await realpath(survey.setting.root);
  const folder = await addEnvironmentFolder(workspace, folderName, async (draft) => {
    await copyEntries(root, draft, entries);
    for (const made of project.missingFiles.flatMap((missing) => missing.folder ?? [])) {
      // A link that leads nowhere, or a file in the way, stays as it is, and reading the copy names it.
      if ((await locate(draft, posix.join('.', made))).status === 'missing')
        await mkdir(join(draft, made), { recursive: true }).catch(() => undefined);
    }
    if (starter) await writeFile(join(draft, ENVIRONMENT_FILE), starter, { flag: 'wx' });
    await writeImportRecord(draft, record);
    await readEnvironment(draft, UNKEPT_BLOBS).catch((error: unknown) => {
      throw error instanceof InputError ? new InputError(error.message.replaceAll(draft, root)) : error;
    });
  });
  return project.built.length > 0 ? [...(await readEnvironment(folder, UNKEPT_BLOBS)).buildCommands] : [];
}
