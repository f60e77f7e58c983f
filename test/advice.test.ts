import { join } from 'node:path';
import { expect, test } from 'vitest';
import { advice } from '../src/cli/advice.js';
import { cli } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';

test('hints and errors advise commands with the -C that was given, quoted for a shell', async () => {
  const folder = join(scratchFolder(), 'our $& lab');
  const command = `rangefactory -C '${folder}'`;
  expect((await cli(folder, ['init', '--empty'])).stdout).toContain(`then run ${command} atomize`);
  const [listed, composed] = await Promise.all([cli(folder, ['list']), cli(folder, ['compose'])]);
  expect(listed.stdout).toContain(`Run "${command} compose"`);
  expect(composed.stderr).toContain(`Run "${command} atomize"`);
});

test.each([
  ['.', 'Next: rangefactory atomize'],
  ['lab', 'Run "rangefactory doctor".'],
  ['lab', 'Run "rangefactory init" there, or name one with -C.'],
])('with -C %s, this advice needs no workspace named: %s', (C, text) => {
  expect(advice({ C }, text)).toBe(text);
});
