import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { writeFiles } from '../../test/support/ranges.js';
import { scratchFolder } from '../../test/support/scratch-folders.js';
import { cgroupLimits, freeMemoryBytes } from './capacity.js';
import { localPool } from './local-pool.js';
import { jobRunner } from './runner.js';

const GIB = 2 ** 30;

function limitsOf(membership, files) {
  const root = scratchFolder();
  writeFiles(root, { 'proc/self/cgroup': membership });
  writeFiles(`${root}/sys/fs/cgroup`, files);
  return cgroupLimits(root);
}

describe('the size of the pool', () => {
  test('follows the memory that is free on the machine and in a cgroup, where cached files count as free', () => {
    const root = scratchFolder();
    writeFiles(root, {
      'proc/self/cgroup': '0::/a/b\n',
      'proc/meminfo': 'MemFree: 1 kB\nMemAvailable:   4194304 kB\n',
    });
    expect(freeMemoryBytes(root)).toBe(4 * GIB);
    const stat = `active_file 7\ninactive_file ${GIB}\n`;
    writeFiles(`${root}/sys/fs/cgroup/a`, {
      'memory.max': `${3 * GIB}`,
      'memory.current': `${2 * GIB}`,
      'memory.stat': stat,
    });
    expect(freeMemoryBytes(root)).toBe(2 * GIB);
  });

  test("follows the tightest of a cgroup's and its ancestors' limits, on v2", () => {
    const parent = { 'a/memory.max': `${2 * GIB}\n`, 'a/cpu.max': 'max 100000\n' };
    const own = { 'a/b/memory.max': 'max\n', 'a/b/cpu.max': '150000 100000\n' };
    expect(limitsOf('0::/a/b\n', { ...parent, ...own })).toEqual({ cores: 1.5, memoryBytes: 2 * GIB });
  });

  test("follows a container's limits on v1, where its own path is not mounted", () => {
    const cpu = { 'cpu/cpu.cfs_quota_us': '300000\n', 'cpu/cpu.cfs_period_us': '100000\n' };
    const files = { ...cpu, 'memory/memory.limit_in_bytes': `${GIB}\n` };
    expect(limitsOf('4:memory:/docker/x\n3:cpu,cpuacct:/docker/x\n', files)).toEqual({ cores: 3, memoryBytes: GIB });
  });

  test('has no limit where none is set', () => {
    const cpu = { 'cpu/cpu.cfs_quota_us': '-1\n', 'cpu/cpu.cfs_period_us': '100000\n' };
    expect(limitsOf('3:cpu:/\n', cpu)).toEqual({ cores: Infinity, memoryBytes: Infinity });
  });
});

/** A batch of functions, named by their place, and all that is published of it. */
function batchOf(items) {
  const said = [];
  const progress = { begin() {}, advance: (line, state) => said.push([line, state]), note: (line) => said.push(line) };
  const nameOf = (item) => `job-${items.indexOf(item)}`;
  return { said, batch: { title: 'Working', progress, nameOf, each: (item) => item(), lineOf: (line) => line } };
}

test('each item that was started has one final state, and no other has any', async () => {
  const stop = new AbortController();
  const items = [
    async () => 'its line',
    async () => undefined,
    () => once(stop.signal, 'abort').then(() => Promise.reject(stop.signal.reason)),
    () => Promise.reject(new Error('the disk is full')),
    async () => 'never started',
  ];
  const { said, batch } = batchOf(items);
  const all = localPool(undefined, 2, stop.signal).runAll(items, { ...batch, onFailure: (error) => stop.abort(error) });
  await expect(all).rejects.toThrow('the disk is full');
  expect(said).toEqual([
    ['its line', 'done'],
    ['job-1: stopped', 'stopped'],
    ['job-3: failed', 'failed'],
    ['job-2: stopped', 'stopped'],
  ]);
});

describe('a drain', () => {
  function drained() {
    const [drain, stored, folder] = [new AbortController(), [], scratchFolder()];
    const work = async (id) => {
      drain.abort(new Error('paused'));
      return sleep(20, id);
    };
    const pool = localPool(async () => ({ prepare: async (id) => () => work(id) }), 2, undefined, drain.signal);
    const job = (id) =>
      pool.perform(
        { id, input: id },
        {
          folder,
          site: { signal: new AbortController().signal },
          committed() {},
          commit: async (id) => stored.push(id),
        },
      );
    const later = (id) => once(drain.signal, 'abort').then(() => job(id));
    return { pool, job, later, stored };
  }

  test('stores the job under way, starts no other, fails none, and says what is left', async () => {
    const { pool, job, later, stored } = drained();
    const items = [() => job('a'), () => later('b'), () => job('c')];
    const { said, batch } = batchOf(items);
    await expect(pool.runAll(items, { ...batch, onFailure: () => said.push('failure') })).rejects.toThrow('paused');
    expect(stored).toEqual(['a']);
    expect(said).toEqual([['job-1: stopped', 'stopped'], [1, 'done'], 'Working: 2 of 3 left to do.']);
  });

  test("waits for an item's first job when its second is turned away", async () => {
    const { pool, job, later, stored } = drained();
    const items = [() => Promise.all([job('a'), later('b')])];
    await expect(pool.runAll(items, batchOf(items).batch)).rejects.toThrow('paused');
    expect(stored).toEqual(['a']);
  });

  test('that leaves nothing undone is no interruption', async () => {
    const { pool, job } = drained();
    const items = [() => job('a')];
    expect(await pool.runAll(items, batchOf(items).batch)).toEqual([1]);
  });
});

test('more items start when the width grows, though none has ended', async () => {
  let width = 1;
  let release;
  const first = new Promise((resolve) => {
    release = resolve;
  });
  const items = [() => first, async () => release('first') ?? 'second'];
  const results = jobRunner({ width: () => width }).runAll(items, batchOf(items).batch);
  width = 2;
  expect(await results).toEqual(['first', 'second']);
});

describe('two pools with the same job', () => {
  function jobIn(folder, work) {
    let stored;
    const commit = async (result) => {
      stored = result;
      return result;
    };
    const kinds = async () => ({ prepare: async () => work });
    const origin = { folder, site: { signal: new AbortController().signal }, committed: () => stored, commit };
    return (signal?) => localPool(kinds, 1, signal).perform({ id: 'job-1', input: {} }, origin);
  }

  test('do it once, or again if the first fails', async () => {
    let tries = 0;
    const job = jobIn(scratchFolder(), async () => (++tries === 1 ? Promise.reject(new Error('first')) : tries));
    const results = await Promise.all([1, 2, 3].map(() => job().catch(String)));
    expect(results).toEqual(['Error: first', 2, 2]);
  });

  test('do not wait for each other in different workspaces, and a waiting one can be stopped', async () => {
    const stuck = jobIn(scratchFolder(), () => new Promise(() => {}));
    void stuck();
    expect(await jobIn(scratchFolder(), async () => 'own')()).toBe('own');
    await expect(stuck(AbortSignal.abort(new Error('stopped')))).rejects.toThrow('stopped');
  });
});
