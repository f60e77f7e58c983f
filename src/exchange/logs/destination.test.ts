import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchFolder } from '../../../test/support/scratch-folders.js';
import { writeWhole } from './destination.js';

const HANGING_EXPORT = `import { writeWhole } from './dist/exchange/logs/destination.js';
  await writeWhole({ path: process.argv[1], kind: 'folder', ownerOnly: true }, () => {
    console.log('writing');
    return new Promise(() => setInterval(() => {}, 1000));
  });`;

it('removes the draft of an export that was killed, but not of one that is still being written', async () => {
  const folder = scratchFolder();
  const exportTo = (name) => writeWhole({ path: join(folder, name), kind: 'file', ownerOnly: false }, async () => {});
  const other = spawn(process.execPath, ['--input-type=module', '-e', HANGING_EXPORT, join(folder, 'theirs')]);
  try {
    await once(other.stdout, 'data');
    await exportTo('first');
    expect(readdirSync(folder).sort()).toEqual([expect.stringMatching(/\.draft$/), 'first']);
  } finally {
    other.kill('SIGKILL');
  }
  await once(other, 'close');
  await exportTo('second');
  expect(readdirSync(folder).sort()).toEqual(['first', 'second']);
});
