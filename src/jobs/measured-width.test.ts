import { expect, test } from 'vitest';
import { expectedWidth, MeasuredWidth } from './measured-width.js';

const GIB = 2 ** 30;

/** Two cores and 16 GiB, at a steady load, a second later at each look. */
function machineWith({ freeGib = 15, load = 1, cores = 2 } = {}) {
  let ms = 0;
  const now = () => (ms += 1000);
  return {
    cores,
    memoryBytes: 16 * GIB,
    now,
    freeMemoryBytes: () => freeGib * GIB,
    busyProcessorMs: () => ms * load * cores,
  };
}

test.each([
  ['starts one job for each core and one to spare', {}, {}, 3],
  ['grows past jobs that wait for a model', {}, { asking: 90, working: 1 }, 94],
  ['starts none while commands keep the processor busy', {}, { asking: 20, working: 5 }, 25],
  ['grows past commands that leave the processor idle', { load: 0.1 }, { asking: 20, working: 5 }, 26],
  ['grows past slow starts that leave the processor idle', { load: 0.1 }, { starting: 7 }, 8],
  ['starts only what the memory above a spare quarter holds', { freeGib: 4.6 }, { asking: 10 }, 11],
  ['starts none without memory', { freeGib: 3, load: 0 }, { asking: 10 }, 10],
  ['always has room for one', { freeGib: 0 }, {}, 1],
  ['stops at 64 for each core', {}, { asking: 128 }, 128],
])('the pool %s', (_, machine, jobs, width) => {
  expect(new MeasuredWidth(undefined, machineWith(machine)).for({ starting: 0, working: 0, asking: 0, ...jobs })).toBe(
    width,
  );
});

test('an estimate counts on a wide pool only for jobs that ask a model, and only with the memory for it', () => {
  const widths = [15, 5].map((freeGib) => expectedWidth(true, undefined, machineWith({ freeGib })));
  expect([...widths, expectedWidth(false, undefined, machineWith())]).toEqual([88, 8, 3]);
});

test.each([
  ['starts one for each two cores', { cores: 5, freeGib: 64 }, {}, 2],
  ['starts one at a time on two cores', { freeGib: 64 }, { asking: 1 }, 2],
  ['holds no more than can all fill their memory, though they have not yet', { cores: 32 }, { asking: 2 }, 2],
  ['always has room for one', { freeGib: 1 }, {}, 1],
])('a pool of VMs %s', (_, machine, jobs, width) => {
  const measured = new MeasuredWidth({ memoryBytes: 4 * GIB, cores: 2 }, machineWith(machine));
  expect(measured.for({ starting: 0, working: 0, asking: 0, ...jobs })).toBe(width);
});
