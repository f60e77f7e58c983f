import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, matchesGlob } from 'node:path';
import Ajv from 'ajv';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { commandList } from '../scripts/cli-surface.js';
import { declarationsOf } from '../scripts/declarations.js';
import { generatedFiles } from '../scripts/generated-files.js';
import { readDescriptions, schemaFiles } from '../scripts/schemas.js';
import { createProgram } from '../src/cli/program.js';
import { initialise } from '../src/workspace/initialise.js';
import { blocksOf } from './support/manual.js';
import { cli } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';

const read = (path) => readFileSync(path, 'utf8');

test.each(Object.entries(generatedFiles()))('%s is what the source gives', (path, text) => {
  expect(read(path), 'If the change is meant, run "npm run regenerate"').toBe(text);
});

test('the list of commands shows a changed default', () => {
  const program = createProgram();
  program.commands.find((command) => command.name() === 'compose').options[0].default(11);
  expect(commandList(program)).not.toBe(commandList(createProgram()));
});

test("the public types may not rest on another package's", () => {
  expect(() => declarationsOf({ read: () => "export type { ZodType } from 'zod';" })).toThrow(/types of "zod" public/);
});

test('the version is that of the package', async () => {
  expect((await cli('.', ['--version'])).stdout.trim()).toBe(JSON.parse(read('package.json')).version);
});

describe('the schemas', () => {
  const ajv = new Ajv({ validateFormats: false, allowUnionTypes: true });
  const problemsOf = (file, value) => {
    const check = ajv.getSchema(file) ?? ajv.addSchema(JSON.parse(read(file)), file).getSchema(file);
    return check(value) ? [] : check.errors;
  };
  const firstYaml = (page) => parse(blocksOf(read(`docs/${page}.md`)).find(({ language }) => language === 'yaml').text);

  test('are found by an editor for each YAML file of ours that init writes, and accept it', async () => {
    const { folder } = await initialise(scratchFolder());
    const mapping = Object.entries(JSON.parse(read(join(folder, '.vscode/settings.json')))['yaml.schemas']);
    const files = readdirSync(folder, { recursive: true }).filter((file) => /(?<!compose[.\w]*)\.yaml$/.test(file));
    expect(files.length).toBeGreaterThan(40);
    for (const file of files) {
      const found = mapping.filter(([, globs]) => globs.some((glob) => matchesGlob(file, glob)));
      expect(found, file).toHaveLength(1);
      expect(problemsOf(join(folder, found[0][0]), parse(read(join(folder, file)))), file).toEqual([]);
    }
  });

  test("leave an editor's own settings alone", async () => {
    const { folder } = await initialise(scratchFolder(), { empty: true });
    writeFileSync(join(folder, '.vscode/settings.json'), '{ "mine": true }');
    await initialise(folder, { empty: true });
    expect(read(join(folder, '.vscode/settings.json'))).toBe('{ "mine": true }');
  });

  test.each([
    ['environment', firstYaml('reference/environment-yaml')],
    ['environment', parse(read('examples/pantry/environment.yaml'))],
    ['environment', parse(read('assets/new-environment/environment.yaml'))],
    ['template', firstYaml('reference/templates')],
    ['defence', firstYaml('scenarios')],
    ['question', firstYaml('questions')],
    ['experiment', firstYaml('evaluating')],
  ])('accept an example %s, but not with a misspelt key', (name, value) => {
    expect(problemsOf(`schemas/${name}.json`, value)).toEqual([]);
    expect(problemsOf(`schemas/${name}.json`, { ...value, descripton: '' })).not.toEqual([]);
  });

  test.each([
    ['experiment', { agents: ['clever'] }],
    ['experiment', { levels: ['L3'] }],
    ['prices', { 'openai/name': { input: 1 } }],
    ['environment', { ...firstYaml('reference/environment-yaml'), objective: { adapter: 'file' } }],
  ])('refuse a wrong %s', (name, value) => {
    expect(problemsOf(`schemas/${name}.json`, value)).not.toEqual([]);
  });

  test('need a description for each key, and a key for each description', () => {
    const { 'suite.name': _, ...others } = readDescriptions();
    expect(() => schemaFiles({ ...others, 'suite.title': 'A title.' })).toThrow(
      /suite\.name needs a description\nsuite\.title is no key/,
    );
  });
});
