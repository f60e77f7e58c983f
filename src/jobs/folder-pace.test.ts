import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { connect } from '../../test/support/connected-model.js';
import { sharedRedis } from '../../test/support/queue.js';
import { scratchFolder } from '../../test/support/scratch-folders.js';
import { startScriptedModel } from '../../test/support/scripted-model.js';
import { systemClock } from '../model/clock.js';
import { folderPace } from './folder-pace.js';
import { redisPace } from './worker/redis-pace.js';

const MINUTE = 60_000;
const { redis } = await sharedRedis();

describe.each([
  ['commands on one machine', (cache = scratchFolder()) => [folderPace(cache), folderPace(cache)]],
  ['workers on two machines', () => [1, 2].map(() => folderPace(scratchFolder(), redisPace(redis)))],
  [
    'a worker and a command beside it',
    (cache = scratchFolder()) => [folderPace(cache, redisPace(redis)), folderPace(cache)],
  ],
])('%s', (name, two) => {
  const key = name.replaceAll(' ', '-');

  test('share the turns of one model, and not those of another', async () => {
    const paces = two();
    const [first, second] = (await Promise.all(paces.map((pace) => pace.take(key, MINUTE)))).sort();
    expect([first, second > MINUTE / 2]).toEqual([0, true]);
    expect(await paces[1].take(`${key}-other`, MINUTE)).toBe(0);
  });

  test("share a provider's longest pause, with no rate limit set", async () => {
    const [one, other] = two();
    await one.pause(`${key}-paused`, MINUTE);
    await one.pause(`${key}-paused`, 1);
    expect(await other.take(`${key}-paused`, 0)).toBeGreaterThan(MINUTE / 2);
  });
});

test('connections with different settings keep one limit, and report the time as waiting', async () => {
  await using server = await startScriptedModel(() => ({ text: 'Hello' }));
  const options = { pace: folderPace(scratchFolder()), clock: systemClock };
  const both = [0, 1].map((temperature) => connect(server, { temperature, requestsPerMinute: 120 }, options));
  const start = Date.now();
  await Promise.all(both.map(({ generate }) => generate()));
  expect(Date.now() - start).toBeGreaterThanOrEqual(500);
  expect(both.flatMap(({ waits }) => waits)).toContainEqual(
    expect.objectContaining({ reason: expect.stringContaining('rate limit') }),
  );
});

test.each(['', 'not numbers', '9e15 9e15 5'])('a file with "%s" holds nothing up', async (text) => {
  const cache = scratchFolder();
  await folderPace(cache).take('key', MINUTE);
  writeFileSync(join(cache, 'pace', readdirSync(join(cache, 'pace'))[0]), text);
  expect(await folderPace(cache).take('key', MINUTE)).toBe(0);
});

test('a cache that cannot be written holds nothing up', async () => {
  const file = join(scratchFolder(), 'file');
  writeFileSync(file, '');
  await folderPace(file).pause('key', MINUTE);
  expect(await folderPace(file).take('key', MINUTE)).toBe(0);
});
