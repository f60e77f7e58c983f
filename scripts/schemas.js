// JSON Schemas for the YAML files that users write. Their rules come from the zod schemas that read those files.
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';
import { DefenceFile } from '../dist/domain/defence.js';
import { EnvironmentFile } from '../dist/domain/environment.js';
import { WrittenQuestion } from '../dist/domain/question.js';
import { Suite } from '../dist/domain/suite.js';
import { Template } from '../dist/domain/template.js';
import { Experiment, PriceTable } from '../dist/evaluation/experiment.js';

const SOURCES = {
  environment: EnvironmentFile,
  template: Template,
  defence: DefenceFile,
  suite: Suite,
  experiment: Experiment,
  prices: PriceTable,
  question: WrittenQuestion,
};

/** Mends what zod cannot say of a schema's input. */
const AMENDMENTS = {
  // They are filled in as a template is read.
  template: ({ properties }) => delete properties.defences,
  // A name alone stands for a mapping with just that name.
  experiment: ({ properties: { agents, models } }) => {
    agents.items = { anyOf: [{ ...agents.items.properties.name }, agents.items] };
    models.items = { anyOf: [{ type: 'string' }, models.items] };
  },
};

/** Where one file holds the whole of another kind, or a part of it. */
const ALIASES = [
  ['experiment.prices.', 'prices.'],
  ['experiment.models.price.', 'prices.'],
  [/^prices\.longContext\.(?!above)/, 'prices.'],
];

/** Every key of a schema, with its path. Lists, maps and alternatives add nothing to a path. */
function* keysOf(schema, path) {
  if (typeof schema !== 'object') return;
  for (const [key, inner] of Object.entries(schema.properties ?? {})) {
    yield [`${path}.${key}`, inner];
    yield* keysOf(inner, `${path}.${key}`);
  }
  for (const inner of [schema.items, schema.additionalProperties, schema.anyOf, schema.oneOf].flat())
    yield* keysOf(inner, path);
}

/** By file name. It throws for a key without a description, and for a description without a key. */
export function schemaFiles(descriptions = readDescriptions()) {
  const unused = new Set(Object.keys(descriptions));
  const missing = new Set();
  const describe = (path) => {
    const key = ALIASES.reduce((text, [alias, target]) => text.replace(alias, target), path);
    if (!descriptions[key]) missing.add(key);
    unused.delete(key);
    return descriptions[key];
  };
  const files = Object.entries(SOURCES).map(([name, source]) => {
    // Draft 7 is the latest that every YAML editor reads. The copy shares no node between two keys.
    const { $schema, ...schema } = JSON.parse(
      JSON.stringify(z.toJSONSchema(source, { io: 'input', target: 'draft-7' })),
    );
    AMENDMENTS[name]?.(schema);
    for (const [path, inner] of keysOf(schema, name)) {
      inner.description ??= describe(path);
      delete inner.flag;
    }
    const whole = { $schema, title: `RangeFactory ${name}`, description: describe(name), ...schema };
    return [`schemas/${name}.json`, `${JSON.stringify(whole, null, 2)}\n`];
  });
  const problems = [
    ...[...missing].map((key) => `${key} needs a description`),
    ...[...unused].map((key) => `${key} is no key`),
  ];
  if (problems.length > 0) throw new Error(`In scripts/schema-descriptions.yaml:\n${problems.join('\n')}`);
  return Object.fromEntries(files);
}

export function readDescriptions() {
  return parse(readFileSync(new URL('schema-descriptions.yaml', import.meta.url), 'utf8'));
}
