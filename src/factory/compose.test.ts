import { expect, test } from 'vitest';
import { scratchFolder } from '../../test/support/scratch-folders.js';
import { variedAtoms, variedTemplates } from '../../test/support/synthetic-library.js';
import { prunedText } from '../cli/factory-text.js';
import { addTemplate } from '../environments/sources.js';
import { openWorkspace } from '../index.js';
import { Workspace } from '../workspace/workspace.js';
import { funnelOf } from './funnel.js';

test.each([
  [2, false, /gave [\d,]+ compatible chains/],
  [16, true, /gave at least 10,000 compatible chains/],
])('with %i slots, every account of a composition has %s for its lower bound', async (slots, isBound, text) => {
  const workspace = await Workspace.create(scratchFolder());
  await addTemplate(workspace, variedTemplates(1, slots)[0]);
  for (const atom of variedAtoms(60)) {
    await workspace.atoms.put(atom);
    await workspace.atomizations.put({ formatVersion: atom.formatVersion, id: atom.environment.name, atom: atom.id });
  }
  const library = await openWorkspace({ folder: workspace.folder });
  const { compatible, compatibleIsLowerBound, candidates } = await library.compose({ limit: 2, scales: ['none'] });
  const [stored] = workspace.compositions.all();

  expect([compatibleIsLowerBound, candidates.length]).toEqual([isBound, 2]);
  expect(funnelOf(workspace).composition).toMatchObject({ compatible, compatibleIsLowerBound: isBound });
  expect(prunedText({ ...stored, compatible: BigInt(stored.compatible) })).toMatch(text);
});
