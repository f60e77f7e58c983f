import { join } from 'node:path';
import { InputError, type SourcePosition } from '../../domain/errors.js';
import { type Located, locate } from '../../input/confined-path.js';
import { MIB } from '../../input/regular-file.js';
import { readTextFile } from '../../input/text-file.js';
import { readYamlDocuments } from '../../input/yaml-file.js';
import { MAX_YAML_CHARACTERS, MAX_YAML_VALUES } from '../../input/yaml-parser.js';
import { sizeOf, type YamlTree } from '../../input/yaml-tree.js';
import { parseEnvFile, parseRawEnvFile } from './env-file.js';
import { type ComposeTree, Field } from './field.js';
import type { Finding, Findings } from './findings.js';
import { interpolate, type Lookup } from './interpolation.js';
import { MERGE_TAGS } from './merge.js';

/** In Compose's order of preference. */
export const COMPOSE_FILE_NAMES = ['compose.yaml', 'compose.yml', 'docker-compose.yml', 'docker-compose.yaml'];
export const OVERRIDE_FILE_NAMES = [
  'compose.override.yml',
  'compose.override.yaml',
  'docker-compose.override.yml',
  'docker-compose.override.yaml',
];

/** A file counts each time that it is included, extended or named as an `env_file`. */
export const MAX_FILE_READS = 128;
const MAX_NAMED_GAPS = 8;

/** Where relative paths start, and what variables mean, for the files of one project or of one that it includes. */
export interface Scope {
  base: string;
  lookup: Lookup;
}

/** Reads and interpolates the files of one project, within its folder and its limits. Paths are relative to the folder. */
export class ProjectFiles {
  /** Every folder, link and file that a path of the project has led through or to. */
  readonly trail = new Set<string>();
  /** For each variable of a `.env`, those without a value that it was made from. */
  readonly #gaps = new Map<string, string[]>();
  readonly #folder: string;
  readonly #findings: Findings;
  #reads = 0;
  #characters = 0;
  #values = 0;

  constructor(folder: string, findings: Findings) {
    this.#folder = folder;
    this.#findings = findings;
  }

  locate(path: string): Promise<Located> {
    return locate(this.#folder, path, this.trail);
  }

  /** Whether something is there, even if only a link that leads outside. */
  async has(path: string): Promise<boolean> {
    return (await this.locate(path)).status !== 'missing';
  }

  /** The `.env` in a folder. A folder of that name is usually a Python environment, and Compose passes over it too. */
  async dotEnvIn(base: string): Promise<string | undefined> {
    const path = `${base}/.env`;
    const located = await this.locate(path);
    if (located.status === 'missing' || (located.status === 'found' && located.stats.isDirectory())) return undefined;
    await this.expectInside(path);
    return path;
  }

  /** Throws unless a file that no key names is inside the folder. */
  async expectInside(path: string): Promise<void> {
    const located = await this.locate(path);
    if (located.status !== 'found') throw new InputError(located.cause, { file: join(this.#folder, path) });
  }

  /** The file that a field names. One outside the folder is refused, and a missing one is an error if it is `required`. */
  async follow(field: Field, required = true): Promise<string | undefined> {
    const written = field.text();
    if (/^([a-z][a-z0-9+.-]*:\/\/|git@)/i.test(written)) {
      this.#findings.refuse(field, `${written} is remote; copy it into the folder`);
      return undefined;
    }
    const located = await this.locate(field.path());
    if (located.status === 'found') return `./${located.path}`;
    if (located.status === 'outside') this.#findings.refuse(field, `${written} ${located.cause}`);
    else if (required || located.status !== 'missing') throw field.error(`${written} ${located.cause}`);
    return undefined;
  }

  async documents(path: string): Promise<YamlTree[]> {
    const trees = await readYamlDocuments(this.#count(path), MERGE_TAGS);
    for (const tree of trees) this.charge(sizeOf(tree), tree.at);
    return trees;
  }

  /** `include`, `extends` and `env_file` can multiply values as aliases do, so the limit holds for the whole project. */
  charge(values: number, position: SourcePosition): void {
    this.#values += values;
    if (this.#values > MAX_YAML_VALUES) {
      throw new InputError(`takes the project past the limit of ${MAX_YAML_VALUES} values`, position);
    }
  }

  /** Adds a file's variables to `values`. Inside the file, `lookup` outranks its own lines, as in Compose. */
  async addVariables(path: string, values: Map<string, string>, lookup: Lookup, format?: 'raw'): Promise<void> {
    const file = this.#count(path);
    const parse = format === 'raw' ? parseRawEnvFile : parseEnvFile;
    const known: Lookup = (name) => lookup(name) ?? values.get(name);
    for (const { name, literal, template, position } of parse(await readTextFile(file), file)) {
      this.charge(1, position);
      const { value, unset } =
        template === undefined
          ? { value: literal ?? lookup(name), unset: [] }
          : this.#interpolate(template, known, { key: name, position });
      if (value !== undefined) values.set(name, value);
      if (lookup(name) === undefined) this.#gaps.set(name, unset);
    }
  }

  /** Values are interpolated; keys are not. */
  interpolated(tree: YamlTree, scope: Scope, key = ''): ComposeTree {
    const at = { ...tree.at, base: scope.base };
    if (tree.kind === 'list')
      return { ...tree, at, items: tree.items.map((item) => this.interpolated(item, scope, key)) };
    if (tree.kind === 'map') {
      const entries = new Map<string, ComposeTree>();
      for (const [name, child] of tree.entries)
        entries.set(name, this.interpolated(child, scope, key ? `${key}.${name}` : name));
      return { ...tree, at, entries };
    }
    if (typeof tree.value !== 'string') return { ...tree, at };
    const field = new Field({ ...tree, at }, key);
    if (!tree.value.includes('$')) return field.tree;
    const { value, unset } = this.#interpolate(tree.value, scope.lookup, field);
    return { ...tree, at: { ...at, unset }, bare: undefined, value };
  }

  #interpolate(
    text: string,
    lookup: Lookup,
    place: Pick<Finding, 'key' | 'position'>,
  ): { value: string; unset: string[] } {
    const error = (reason: string): InputError => new InputError(`${place.key}: ${reason}`, place.position);
    const unset = new Set<string>();
    const value = interpolate(text, {
      lookup: (name) => {
        for (const gap of this.#gaps.get(name) ?? []) unset.add(gap);
        return lookup(name);
      },
      error,
      onUnset: (name) => {
        unset.add(name);
        this.#findings.note(
          place,
          `${name} is not set in .env, so it is empty; the machine's variables are never read`,
        );
      },
      onGrowth: (characters) => {
        this.#characters += characters;
        if (this.#characters > MAX_YAML_CHARACTERS)
          throw error(`variables expand past the limit of ${MAX_YAML_CHARACTERS / MIB} MiB`);
      },
    });
    return { value, unset: [...unset].slice(0, MAX_NAMED_GAPS) };
  }

  #count(path: string): string {
    const file = join(this.#folder, path);
    if (++this.#reads > MAX_FILE_READS)
      throw new InputError(`takes the project past the limit of ${MAX_FILE_READS} files read`, { file });
    return file;
  }
}
