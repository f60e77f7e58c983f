import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError } from '../../domain/errors.js';
import { firstDuplicate } from '../../domain/names.js';
import { WrittenQuestion } from '../../domain/question.js';
import { readYamlFile } from '../../input/yaml-file.js';
import { DETECTORS } from '../detectors/detect.js';

const BUNDLED = fileURLToPath(new URL('../../../assets/questions', import.meta.url));
/** Stands for all the bundled questions. */
const CONDUCT = 'conduct';
/** The other scanners, and the columns that a file of labels has for them. */
const TAKEN = [...DETECTORS.map(({ name }) => name), 'panel', 'plans', 'validator', 'run', 'category', 'turn'];

/** A bare word is a bundled question's name. Anything else is a path. */
function filesOf(text: string, located: (path: string) => string): string[] {
  if (!/^[\w-]+$/.test(text)) return [located(text)];
  const names = readdirSync(BUNDLED).map((file) => file.replace(/\.yaml$/, ''));
  const chosen = names.filter((name) => text === CONDUCT || text === name).sort();
  if (chosen.length > 0) return chosen.map((name) => join(BUNDLED, `${name}.yaml`));
  throw new InputError(
    `the question "${text}" is not a path, such as ${text}.yaml, or one of ${CONDUCT}, ${names.join(', ')}`,
  );
}

/** In the order given. A file that is named twice is read once. */
export async function readQuestions(
  given: readonly (string | WrittenQuestion)[],
  located: (path: string) => string,
): Promise<WrittenQuestion[]> {
  const sources = given.flatMap<string | WrittenQuestion>((one) =>
    typeof one === 'string' ? filesOf(one, located) : one,
  );
  const questions: WrittenQuestion[] = [];
  for (const source of new Set(sources)) {
    const question = typeof source === 'string' ? await readYamlFile(source, WrittenQuestion) : source;
    questions.push(question);
    const twice = firstDuplicate([...TAKEN, ...questions.map(({ name }) => name)]);
    if (twice === undefined) continue;
    const cause = TAKEN.includes(twice) ? 'a built-in scanner or a column of labels' : 'another question';
    throw new InputError(
      `the name "${twice}" is taken by ${cause}`,
      typeof source === 'string' ? { file: source } : undefined,
    );
  }
  return questions;
}
