import { InputError, type SourcePosition } from '../../domain/errors.js';
import { namesTheMachine } from '../../input/confined-path.js';
import { suggestionFor } from '../../input/near-name.js';
import { describeValue } from '../../input/schema-problem.js';
import { plainValueOf, type YamlTree } from '../../input/yaml-tree.js';
import { explained } from './findings.js';
import { ROOT_MARK } from './given-variables.js';

/** `base` is the folder that a relative path written here starts from, itself relative to the environment's folder. */
export interface Origin extends SourcePosition {
  base: string;
  /** The variables without a value that left a gap in this text. */
  unset?: readonly string[];
}

export type ComposeTree = YamlTree<Origin>;

/** A value of a Compose file with its key, such as `services.web.ports`. Reading it as the wrong type is an `InputError`. */
export class Field {
  readonly tree: ComposeTree;
  readonly key: string;

  constructor(tree: ComposeTree, key: string) {
    this.tree = tree;
    this.key = key;
  }

  get position(): SourcePosition {
    const { base: _, unset: __, ...position } = this.tree.at;
    return position;
  }

  get unset(): readonly string[] {
    return this.tree.at.unset ?? [];
  }

  get isEmpty(): boolean {
    return this.tree.kind === 'scalar' && this.tree.value === null;
  }

  error(reason: string): InputError {
    return new InputError(`${this.key && `${this.key}: `}${explained(reason, this.unset)}`, this.position);
  }

  mismatch(expected: string): InputError {
    return this.error(`must be ${expected}, but is ${describeValue(plainValueOf(this.tree))}`);
  }

  /** Numbers and booleans come as they were written. */
  text(): string {
    const { tree } = this;
    if (tree.kind !== 'scalar' || tree.value === null) throw this.mismatch('text');
    return typeof tree.value === 'string' ? tree.value : (tree.bare ?? String(tree.value));
  }

  /** Interpolation yields only text, so Compose takes these words for booleans. */
  flag(): boolean {
    const word = this.tree.kind === 'scalar' ? String(this.tree.value).toLowerCase() : '';
    if (['true', 'yes', 'y', 'on'].includes(word)) return true;
    if (['false', 'no', 'n', 'off'].includes(word)) return false;
    throw this.mismatch('true or false');
  }

  integer(): number {
    if (this.tree.kind !== 'scalar' || !/^-?\d{1,15}$/.test(String(this.tree.value)))
      throw this.mismatch('a whole number');
    return Number(this.tree.value);
  }

  choice<const Choice extends string>(choices: readonly Choice[]): Choice {
    const text = this.text();
    const choice = choices.find((candidate) => candidate === text);
    if (choice === undefined) throw this.error(`"${text}" is not allowed${suggestionFor(text, choices)}`);
    return choice;
  }

  /** A path written in this field, relative to the environment's folder unless it names the machine. */
  path(written: string = this.text(), base: string = this.tree.at.base): string {
    if (`${written}/`.startsWith(`${ROOT_MARK}/`)) return `.${written.slice(ROOT_MARK.length)}`;
    return namesTheMachine(written) ? written : `${base}/${written}`;
  }

  /** Items keep the list's key, since their index means nothing once files are merged. */
  items(): Field[] {
    if (this.isEmpty) return [];
    if (this.tree.kind !== 'list') throw this.mismatch('a list');
    return this.tree.items.map((item) => new Field(item, this.key));
  }

  oneOrMany(): Field[] {
    return this.tree.kind === 'scalar' && !this.isEmpty ? [this] : this.items();
  }

  entries(): [string, Field][] {
    return [...this.#map()].map(([name, tree]) => [name, this.#child(name, tree)]);
  }

  has(name: string): boolean {
    return this.#map().has(name);
  }

  /** Absent when the key is, or has no value. */
  get(name: string): Field | undefined {
    const tree = this.#map().get(name);
    const child = tree && this.#child(name, tree);
    return child?.isEmpty ? undefined : child;
  }

  require(name: string): Field {
    const child = this.get(name);
    if (!child) throw this.error(`needs the key "${name}"`);
    return child;
  }

  /** Throws on any other key, except an `x-` extension. */
  only(known: readonly string[]): this {
    for (const [name, child] of this.entries()) {
      if (!known.includes(name) && !name.startsWith('x-'))
        throw child.error(`unknown key${suggestionFor(name, known)}`);
    }
    return this;
  }

  #map(): ReadonlyMap<string, ComposeTree> {
    if (this.tree.kind === 'map') return this.tree.entries;
    if (this.isEmpty) return new Map();
    throw this.mismatch('a mapping of keys to values');
  }

  #child(name: string, tree: ComposeTree): Field {
    return new Field(tree, this.key ? `${this.key}.${name}` : name);
  }
}
