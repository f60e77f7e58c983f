import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { InfrastructureError } from '../src/domain/errors.js';
import { atomize } from '../src/factory/atomize.js';
import { validate } from '../src/factory/validate.js';
import { writeFiles } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';
import { rowOfDesks } from './support/three-desks.js';
import { desk } from './support/tiny-library.js';

let parts;
beforeEach(async () => {
  parts = await rowOfDesks([{}]);
});
const verdict = () => parts.workspace.currentCertificates().get(parts.candidate.id);

test("an executor's later rejection replaces its acceptance, and another executor's does not", async () => {
  const later = {
    ...verdict(),
    createdAt: '2999-01-01T00:00:00.000Z',
    rejection: { class: 'composition', reason: 'no' },
  };
  await parts.workspace.certificates.put({
    ...later,
    id: 'by-a-model',
    executor: { kind: 'model', model: 'openai/m' },
  });
  expect(verdict().rejection).toBeUndefined();
  await parts.workspace.certificates.put({ ...later, id: 'on-other-images' });
  expect(verdict().rejection).toBeDefined();
});

test('an infrastructure failure is reported, and leaves an acceptance standing', async () => {
  const { images, enforcement } = parts.sandbox;
  const sandbox = { images, enforcement, deploy: () => Promise.reject(new InfrastructureError('no room')) };
  const [failed] = await validate([parts.candidate], { ...parts, sandbox }, { again: true });
  expect(failed.rejection.class).toBe('infrastructure');
  expect(verdict().rejection).toBeUndefined();
});

test('progress counts only the candidates that are deployed', async () => {
  const stored = verdict();
  const lines = [];
  const say = (...words) => lines.push(words.join(' '));
  const watched = { ...parts, progress: { begin: say, advance: say, note: say } };
  expect(await validate([parts.candidate], watched)).toEqual([stored]);
  expect(lines.splice(0)).toEqual(['1 of 1 candidates already have a verdict.', 'Validating 0 1']);
  await validate([parts.candidate], watched, { again: true });
  expect(lines).toEqual(['Validating 1 0', expect.stringContaining(`${parts.candidate.id} accepted`)]);
});

test('a deleted environment leaves the library but not its ranges, and one from elsewhere stays', async () => {
  const elsewhere = join(scratchFolder(), 'far-desk');
  writeFiles(elsewhere, desk());
  await atomize([elsewhere], parts);
  rmSync(join(parts.workspace.environmentFolder, 'front-desk'), { recursive: true });
  await atomize([], parts);
  expect(parts.workspace.library().map(({ environment }) => environment.name)).toEqual(['far-desk']);
  expect((await validate([parts.candidate], parts, { again: true }))[0].rejection).toBeUndefined();
});
