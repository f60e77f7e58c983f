import { atomize } from '../../src/factory/atomize.js';
import { validate } from '../../src/factory/validate.js';
import { BULKY, composeAll, desk, deskParts, lineTemplate, NARROW } from '../support/desks.js';

/**
 * Four desks and the template `line-2`. The mute desk gives no foothold, and `narrow > bulky` fails only when deployed.
 * Both orders of those two are composed at all four scales, and `plain > mute` at the smallest: 9 candidates, 5 ranges.
 */
export async function sharedWorkspace() {
  const environments = { plain: desk(), narrow: NARROW, bulky: BULKY, mute: desk({ channel: [] }) };
  const parts = await deskParts(environments, [lineTemplate(2)]);
  await atomize([], parts);
  const { workspace } = parts;
  await composeAll(workspace, { environments: ['narrow', 'bulky'], scales: ['none', 'low', 'medium', 'high'] });
  await composeAll(workspace, { environments: ['plain', 'mute'] });
  await validate([...workspace.candidates.all()], parts);
  return parts;
}
