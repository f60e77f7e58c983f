import { decode, encode } from 'dns-packet';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seeded } from '../../../../test/support/any-input.js';
import { replyTo } from './dns-answers.js';

const LONG = 'n'.repeat(63);
const OWN = [
  { address: '10.77.1.10', names: ['shop', 'db'] },
  ...Array.from({ length: 20 }, (_, n) => ({ address: `10.77.2.${n}`, names: [LONG] })),
];
const LISTS = [OWN, [{ address: '10.77.0.12', names: ['db'] }]];
const queryFor = (name, more = {}) => encode({ type: 'query', id: 7, questions: [{ type: 'A', name }], ...more });

test("an environment's own name hides a reachable host's, as in /etc/hosts", () => {
  expect(decode(replyTo(queryFor('db'), LISTS).bytes)).toMatchObject({ id: 7, answers: [{ data: '10.77.1.10' }] });
});

test('a name that many services share gets a reply that fits one datagram', () => {
  const { bytes } = replyTo(queryFor(LONG), LISTS);
  expect(decode(bytes).answers.length).toBeGreaterThan(1);
  expect(bytes.length).toBeLessThanOrEqual(512);
});

test.each([
  ['a response', queryFor('db', { type: 'response' })],
  ['an update', queryFor('db', { flags: 5 << 11 })],
  ['no question', queryFor('db', { questions: [] })],
  ['two questions', queryFor('db', { questions: ['db', 'shop'].map((name) => ({ type: 'A', name })) })],
  ['a name with a control character', queryFor('d\x1b.b')],
  ['a long message', Buffer.concat([queryFor('db'), Buffer.alloc(512)])],
])('%s gets no reply', (_, message) => {
  expect(replyTo(message, LISTS)).toBeUndefined();
});

test('a query with any bytes changed gets a small reply or none', () => {
  const query = queryFor('db.made-up.example');
  const edits = fc.array(fc.tuple(fc.nat(query.length - 1), fc.oneof(fc.nat(255), fc.constantFrom(0, 46, 192))));
  const property = fc.property(edits, (changes) => {
    const message = Buffer.from(query);
    for (const [position, byte] of changes) message[position] = byte;
    expect(replyTo(message, LISTS)?.bytes.length ?? 0).toBeLessThanOrEqual(512);
  });
  fc.assert(property, seeded(3000));
});
