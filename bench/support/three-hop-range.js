import { createWorkspace } from '../../dist/index.js';
import { scratchFolder } from '../measure.js';

/** The folder of a new workspace with one validated range. */
export async function threeHopRange() {
  const workspace = await createWorkspace({ folder: scratchFolder() });
  await workspace.atomize();
  await workspace.compose({ templates: ['three-tier'], limit: 1, scales: ['low'] });
  const { accepted } = await workspace.validate();
  if (accepted.length !== 1) throw new Error('the range was rejected');
  return workspace.folder;
}
