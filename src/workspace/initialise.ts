import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createFile, replaceFile } from './atomic-file.js';
import { markVmRequired } from './marker.js';
import { addPractice } from './practice.js';
import { Workspace } from './workspace.js';

const SCHEMAS = fileURLToPath(new URL('../../schemas', import.meta.url));
/** Hidden, so that it cannot be a folder of the user's own. */
const SCHEMA_FOLDER = '.schemas';
const READABLE = { mode: 0o644, durable: false };

/** Which files each schema is for, as the YAML language server reads it. */
const FILES_BY_SCHEMA = {
  environment: ['environments/**/environment.yaml'],
  template: ['templates/**/*.yaml'],
  defence: ['defences/*/defence.yaml'],
  suite: ['suites/*.yaml'],
  experiment: ['experiments/*.yaml', '*experiment.yaml'],
  prices: ['prices.yaml'],
  question: ['questions/*.yaml'],
};

/** The schemas are copied, so that an editor needs neither a network nor the path of the installed package. */
async function addSchemas(folder: string): Promise<void> {
  for (const name of await readdir(SCHEMAS))
    await replaceFile(join(folder, SCHEMA_FOLDER, name), await readFile(join(SCHEMAS, name)), READABLE);
  const schemas = Object.entries(FILES_BY_SCHEMA).map(([name, files]) => [`./${SCHEMA_FOLDER}/${name}.json`, files]);
  const settings = JSON.stringify({ 'yaml.schemas': Object.fromEntries(schemas) }, null, 2);
  await createFile(join(folder, '.vscode', 'settings.json'), `${settings}\n`, READABLE);
}

/** Makes a workspace that is ready to use. Of what is already there, only the copies of the schemas are replaced. */
export async function initialise(folder: string, { empty = false, requireVm = false } = {}): Promise<Workspace> {
  const workspace = await Workspace.create(folder);
  if (requireVm) await markVmRequired(folder);
  await addPractice(workspace, 'templates');
  if (!empty) await addPractice(workspace, 'environments');
  await addSchemas(folder);
  return workspace;
}
