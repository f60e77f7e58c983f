import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { writtenFolder } from '../../test/support/written-folder.js';
import { finishIncoming } from './incoming-records.js';

const BLOB = `.incoming/whole-1/blobs/${'a'.repeat(64)}`;

it('puts in place what a killed command left whole, and replaces no record', () => {
  const folder = writtenFolder({ [BLOB]: '', '.incoming/whole-1/atoms/a.json': 'theirs', 'atoms/a.json': 'ours' });
  finishIncoming(folder);
  expect(readFileSync(join(folder, 'atoms/a.json'), 'utf8')).toBe('ours');
  expect([BLOB, `blobs/${'a'.repeat(64)}`].map((path) => existsSync(join(folder, path)))).toEqual([false, true]);
});

it.each(['.incoming', '.incoming/whole-1', '.incoming/whole-1/blobs'])('follows no link at %s', (path) => {
  const [folder, elsewhere] = [writtenFolder({}), writtenFolder({ [BLOB]: '' })];
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  symlinkSync(join(elsewhere, path), join(folder, path));
  finishIncoming(folder);
  expect([existsSync(join(elsewhere, BLOB)), existsSync(join(folder, 'blobs'))]).toEqual([true, false]);
});
