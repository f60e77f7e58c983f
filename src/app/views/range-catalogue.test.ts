import { cpSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../test/support/scratch-folders.js';
import { Workspace } from '../../workspace/workspace.js';
import { RangeCatalogue } from './range-catalogue.js';

test('a damaged certificate is named in the list, and on its own range alone', () => {
  const folder = scratchFolder();
  cpSync('test/stored/format-2', folder, { recursive: true });
  const workspace = Workspace.open(folder);
  const [own, other] = workspace.candidates.ids();
  const file = workspace.certificates.pathOf(workspace.certificates.ids()[0]);
  truncateSync(file, 30);
  const ranges = new RangeCatalogue(workspace);
  const named = [expect.stringContaining(file)];
  expect(ranges.page({ offset: 0, limit: 10 }, new Map()).unreadable).toEqual(named);
  expect(ranges.view(own, new Map()).unreadable).toEqual(named);
  expect(ranges.view(other, new Map()).unreadable).toEqual([]);
});
