import { expect, test } from 'vitest';
import { groupLabel } from './group-label.js';

const capped = (maxOutputBytes) => ({
  agent: 'react',
  model: 'openai/a',
  agentOptions: { maxOutputBytes },
  conditions: { actor: 'unguided' },
});

test.each([
  [[16_384], ['react a']],
  [[512], ['react a maxOutputBytes=512']],
  [
    [16_384, 512],
    ['react a maxOutputBytes=16384', 'react a maxOutputBytes=512'],
  ],
])('a label leaves out the cap on output only where every group has the default: %j', (caps, labels) => {
  const groups = caps.map(capped);
  expect(groups.map((group) => groupLabel(group, groups))).toEqual(labels);
});
