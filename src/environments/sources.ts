import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { InputError } from '../domain/errors.js';
import type { Template, TemplateInput } from '../domain/template.js';
import { readTextFile } from '../input/text-file.js';
import { createFile } from '../workspace/atomic-file.js';
import { namesIn } from '../workspace/record-folder.js';
import type { Workspace } from '../workspace/workspace.js';
import { readDefence } from './defence-folder.js';
import { environmentNameOf } from './environment-name.js';
import { findEnvironmentFolders } from './environment-search.js';
import { parseTemplate, readTemplate, templateText } from './template-file.js';

const nameOf = (folder: string): string => environmentNameOf(basename(resolve(folder)));

const ownFolders = async ({ environmentFolder }: Workspace): Promise<string[]> =>
  existsSync(environmentFolder) ? findEnvironmentFolders(environmentFolder) : [];

/** Of the workspace's own folders, none of which is read. */
export async function environmentNames(workspace: Workspace): Promise<string[]> {
  return [...new Set((await ownFolders(workspace)).map(nameOf))];
}

/** Environment folders by name. Each of `wanted` is a name or a folder; with none, all of the workspace's are returned. */
export async function environmentFolders(
  workspace: Workspace,
  wanted: readonly string[] = [],
): Promise<Map<string, string>> {
  const own = await ownFolders(workspace);
  const chosen = wanted.flatMap((text) => {
    const named = own.filter((folder) => nameOf(folder) === text || basename(folder) === text);
    const folder = [resolve(workspace.folder, text), resolve(workspace.environmentFolder, text), resolve(text)].find(
      (path) => existsSync(path),
    );
    if (named.length > 0 || folder) return named.length > 0 ? named : (folder as string);
    throw new InputError(`there is no environment "${text}" in ${workspace.environmentFolder}`);
  });

  const byName = new Map<string, string>();
  for (const folder of wanted.length > 0 ? chosen : own) {
    const other = byName.get(nameOf(folder));
    if (other && resolve(other) !== resolve(folder))
      throw new InputError(`this folder and ${other} both give the name "${nameOf(folder)}". Rename one.`, {
        file: folder,
      });
    byName.set(nameOf(folder), folder);
  }
  return byName;
}

async function readWithDefences(file: string, { defenceFolder }: Workspace): Promise<Template> {
  const template = await readTemplate(file);
  for (const { defence } of template.slots) {
    if (defence === undefined || template.defences?.[defence]) continue;
    const folder = join(defenceFolder, defence);
    if (!existsSync(folder)) throw new InputError(`there is no defence "${defence}" in ${defenceFolder}`, { file });
    template.defences = { ...template.defences, [defence]: await readDefence(folder) };
  }
  return template;
}

/** Writes a new template file, and returns its path. A different template of the same name is never replaced. */
export async function addTemplate(workspace: Workspace, template: TemplateInput): Promise<string> {
  const text = templateText(template);
  const file = join(workspace.templateFolder, `${parseTemplate(text, 'the new template').name}.yaml`);
  if (existsSync(file) && (await readTextFile(file)) === text) return file;
  const isTaken = (await readTemplates(workspace)).some(({ name }) => name === template.name);
  if (isTaken || !(await createFile(file, text, { mode: 0o644 })))
    throw new InputError(`there is already a template "${template.name}". Choose another name with --name.`);
  return file;
}

/** Each of `wanted` is a template's name or a YAML file; with none, all of the workspace's are returned. */
export async function readTemplates(workspace: Workspace, wanted: readonly string[] = []): Promise<Template[]> {
  const isYaml = (name: string): boolean => /\.ya?ml$/i.test(name);
  const own = new Map<string, { file: string; template: Template }>();
  if (wanted.length === 0 || !wanted.every(isYaml)) {
    for (const name of namesIn(workspace.templateFolder).filter((one) => isYaml(one) && !one.startsWith('.'))) {
      const file = join(workspace.templateFolder, name);
      const template = await readWithDefences(file, workspace);
      const other = own.get(template.name);
      if (other) throw new InputError(`the name "${template.name}" is also that of ${other.file}`, { file });
      own.set(template.name, { file, template });
    }
  }
  if (wanted.length === 0) return [...own.values()].map(({ template }) => template);
  return Promise.all(
    [...new Set(wanted)].map((text) => {
      if (isYaml(text))
        return readWithDefences(
          existsSync(resolve(workspace.folder, text)) ? resolve(workspace.folder, text) : text,
          workspace,
        );
      const template = own.get(text)?.template;
      if (!template)
        throw new InputError(
          `there is no template "${text}". The workspace has: ${[...own.keys()].join(', ') || 'none'}.`,
        );
      return template;
    }),
  );
}
