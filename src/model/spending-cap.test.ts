import { expect, test, vi } from 'vitest';
import { steadyNow } from '../input/stalls.js';
import { charged } from './spending-cap.js';

vi.mock('../input/stalls.js', () => ({ steadyNow: vi.fn(() => 0) }));

const model = { generate: vi.fn(async ({ onSpent }) => onSpent({ usd: 2 })) };

test("time spent waiting for room is reported as a wait, which is not the agent's", async () => {
  const expectRoom = async () => void steadyNow.mockReturnValueOnce(60_000);
  const charge = vi.fn();
  const onWait = vi.fn();
  await charged(model, { charge, expectRoom }).generate({ onWait, signal: new AbortController().signal });
  expect(charge).toHaveBeenCalledWith({ usd: 2 });
  expect(onWait).toHaveBeenCalledWith(expect.objectContaining({ durationMs: 60_000 }));
});

test('nothing is sent once there is no room', async () => {
  model.generate.mockClear();
  const job = new AbortController();
  const till = { charge() {}, expectRoom: () => job.abort(new Error('No room')) };
  await expect(charged(model, till).generate({ signal: job.signal })).rejects.toThrow('No room');
  expect(model.generate).not.toHaveBeenCalled();
});
