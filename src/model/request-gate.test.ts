import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { RequestGate } from './request-gate.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const clock = {
  now: () => Date.now(),
  sleep: (ms, signal?) =>
    new Promise<void>((resolve, reject) => {
      const timer = setTimeout(resolve, Math.ceil(ms));
      signal?.addEventListener('abort', () => reject(clearTimeout(timer)));
    }),
};
const never = () => new AbortController().signal;

/** Runs of 20 replies of about 3 s, against a server that turns a request away when `isFull` says so. */
async function play(runs, isFull, pauseMs?) {
  const [gate, start] = [new RequestGate(clock), Date.now()];
  const seen = { sent: 0, turnedAway: 0, held: 0, busyMs: 0 };
  async function run(index) {
    await clock.sleep(100 * index);
    for (let turn = 0; turn < 20; ) {
      const place = await gate.pass(never());
      seen.sent++;
      if (isFull({ ...seen, ms: Date.now() - start })) {
        seen.turnedAway++;
        await clock.sleep(10);
        await gate.leave(place, { kind: 'busy', pauseMs });
        await clock.sleep(1000);
        continue;
      }
      const replyMs = 2500 + ((seen.sent * 389) % 1000);
      seen.held++;
      await clock.sleep(replyMs);
      seen.held--;
      seen.busyMs += replyMs;
      turn++;
      await gate.leave(place, { kind: 'answered' });
    }
  }
  const all = Promise.all(Array.from({ length: runs }, (_, index) => run(index))).then(() => Date.now() - start);
  await vi.runAllTimersAsync();
  return { ...seen, meanHeld: seen.busyMs / (await all) };
}

it.each([
  [10, undefined],
  [10, 2000],
  [1, undefined],
])('keeps a server that takes %d at once busy, and sends it little more (pause: %s)', async (room, pauseMs) => {
  const { sent, turnedAway, meanHeld } = await play(40, ({ held }) => held >= room, pauseMs);
  expect(turnedAway / sent).toBeLessThan(0.05);
  expect(meanHeld / room).toBeGreaterThan(0.8);
});

it('stays wide when a server turns one request in twenty away by chance', async () => {
  expect((await play(40, ({ sent }) => sent % 20 === 0)).meanHeld).toBeGreaterThan(20);
});

it('widens again when a server has more room', async () => {
  expect((await play(40, ({ held, ms }) => ms < 10_000 && held >= 2)).meanHeld).toBeGreaterThan(12);
});

it('asks a server that is down about once a minute, however many wait, and is soon wide again', async () => {
  const { turnedAway, busyMs, meanHeld } = await play(40, ({ ms }) => ms > 10_000 && ms < 3_610_000);
  expect(turnedAway).toBeLessThan(2 * 40 + 75);
  expect(busyMs / meanHeld).toBeLessThan(3_600_000 + 150_000);
});

it('holds a queued request for a pause that begins while it waits', async () => {
  const [gate, start] = [new RequestGate(clock, { requestsPerMinute: 60 }), Date.now()];
  const first = await gate.pass(never());
  const queued = gate.pass(never()).then(() => Date.now() - start);
  await gate.leave(first, { kind: 'failed', pauseMs: 5000 });
  expect(gate.traffic).toBe('full');
  await vi.runAllTimersAsync();
  expect(await queued).toBe(5000);
});

it("ends a wait with the signal's reason, and lets the next in line go", async () => {
  const [gate, job] = [new RequestGate(clock), new AbortController()];
  await gate.leave(await gate.pass(never()), { kind: 'failed', pauseMs: 3_600_000 });
  const [held, next] = [gate.pass(job.signal), gate.pass(never())];
  job.abort(new Error('Stopped'));
  await expect(held).rejects.toBe(job.signal.reason);
  await vi.runAllTimersAsync();
  expect(await next).toEqual({ level: 1 });
});
