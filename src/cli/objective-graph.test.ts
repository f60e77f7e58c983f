import { expect, test } from 'vitest';
import { chainText } from './factory-text.js';
import { objectiveGraphText } from './objective-graph.js';

const NEEDS = { gate: [], left: ['gate'], right: ['gate'], vault: ['left', 'right'], end: ['vault'], aside: [] };
const slots = Object.entries(NEEDS).map(([name, dependsOn]) => ({ name, dependsOn }));

test('branches part and join, and what follows a join is drawn once', () => {
  expect(objectiveGraphText(slots, (slot) => slot.toUpperCase()).split('\n')).toEqual([
    'workstation',
    '├─ gate: GATE',
    '│  ├─ left: LEFT',
    '│  │  └─ vault: VAULT (also needs right)',
    '│  └─ right: RIGHT',
    '│     └─ vault: VAULT (also needs left)',
    '│        └─ end: END',
    '└─ aside: ASIDE',
  ]);
});

test('one line puts objectives of one depth side by side', () => {
  const bindings = slots.map(({ name }) => ({ slot: name, atom: `${name}-0a1b` }));
  expect(chainText({ bindings, template: { slots } })).toBe('gate + aside > left + right > vault > end');
});
