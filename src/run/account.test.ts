import { appendFileSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, it } from 'vitest';
import { scratchFolder } from '../../test/support/scratch-folders.js';
import { NOTHING_SPENT } from '../domain/spending.js';
import { Workspace } from '../workspace/workspace.js';
import { Account } from './account.js';

let workspace;
let bill;
beforeEach(async () => {
  workspace = await Workspace.create(scratchFolder());
  bill = { usd: 0, underWay: 0, widest: 0, started: [], ended: new Set() };
});

const LIMITS = { maxRequests: 300, maxRequestUsd: 1 };
/** A job that makes `requests` requests of a dollar each. */
const job = (id, requests, { group = 'one', limits = LIMITS } = {}) => ({
  kind: 'run',
  id: `run-${id}`,
  subject: { model: 'm', about: `run-${id}` },
  outlay: { group, limits },
  input: requests,
});
const jobsOf = (count, requests, from = 0) => Array.from({ length: count }, (_, i) => job(from + i, requests));

const model = {
  async generate({ onSpent }) {
    await new Promise((resolve) => setTimeout(resolve, 20));
    bill.usd++;
    await onSpent({ ...NOTHING_SPENT, requests: 1, usd: 1 });
  },
};
const pool = {
  async perform({ id, input: requests }, { site }) {
    bill.started.push(id);
    bill.widest = Math.max(bill.widest, ++bill.underWay);
    try {
      for (let sent = 0; sent < requests; sent++) await site.connect({}).generate({ signal: site.signal });
      bill.ended.add(id);
      return id;
    } finally {
      bill.underWay--;
    }
  },
};

/** One command that asks for all its jobs at once. It gives those that were finished, and the first error. */
async function command(capUsd, jobs, terms = {}) {
  await using account = new Account(workspace, { name: 'shared', capUsd, ...terms }, () => {});
  const site = { connect: () => model, signal: new AbortController().signal };
  const originOf = ({ id, fails }) => ({ site, committed: () => (!fails && bill.ended.has(id)) || undefined });
  const ends = await Promise.allSettled(jobs.map((one) => account.over(pool).perform(one, originOf(one))));
  return { kept: ends.flatMap(({ value }) => value ?? []), error: ends.find(({ reason }) => reason)?.reason.message };
}

it('passes over no dear job for a cheap one that would still fit', async () => {
  const jobs = [6, 1, 6, 1, 6, 1].map((requests, i) => job(i, requests, { group: `of ${requests}` }));
  const { kept, error } = await command(18, jobs);
  expect(kept).toEqual(['run-0', 'run-1', 'run-2', 'run-3']);
  expect(error).toContain('$14.0000 is spent, and one like it has cost $6.0000');
  expect(workspace.spending.open('shared').cut).toMatchObject({ capUsd: 18 });
});

it('is not misled by a cheap first job', async () => {
  const { kept } = await command(40, [job(0, 1), ...jobsOf(11, 6, 1)]);
  expect([kept.length, bill.started.length, bill.usd]).toEqual([7, 7, 37]);
});

it('is not misled by jobs that failed early', async () => {
  await command(
    undefined,
    jobsOf(8, 1, 20).map((one) => ({ ...one, fails: true })),
  );
  const { kept } = await command(28, jobsOf(8, 6));
  expect([kept.length, bill.usd]).toEqual([3, 26]);
});

it('starts the first jobs of several groups side by side under a cap that covers the most that they can cost', async () => {
  await command(1000, [job(0, 30, { group: 'a' }), job(1, 30, { group: 'b' })]);
  expect(bill.widest).toBe(2);
});

it('keeps a job whose last reply reaches the cap', async () => {
  expect(await command(12, jobsOf(2, 6))).toEqual({ kept: ['run-0', 'run-1'], error: undefined });
});

it('sends nothing more once the cap is reached, in this command or the next', async () => {
  for (let time = 0; time < 2; time++)
    expect(await command(3, jobsOf(2, 6))).toEqual({ kept: [], error: expect.stringContaining('$3 is reached') });
  expect(bill.usd).toBe(3);
});

it('starts all jobs side by side where the cap covers the most that they can cost', async () => {
  const limits = { ...LIMITS, maxUsd: 9 };
  await command(
    80,
    Array.from({ length: 8 }, (_, i) => job(i, 9, { limits })),
  );
  expect(bill.widest).toBe(8);
});

it('widens as finished jobs show what one costs', async () => {
  await command(200, jobsOf(16, 10));
  expect(bill.widest).toBeGreaterThanOrEqual(4);
  expect(bill.usd).toBe(160);
});

it('holds over two commands at once', async () => {
  const both = await Promise.all([command(40, jobsOf(12, 6)), command(40, jobsOf(12, 6, 12))]);
  expect([both.flatMap(({ kept }) => kept).length, bill.usd]).toEqual([6, 36]);
});

it('books spending where there is no cap, and can leave what came before out of one', async () => {
  await command(undefined, jobsOf(3, 2));
  expect((await command(6, jobsOf(1, 2, 3))).kept).toEqual([]);
  expect((await command(6, jobsOf(1, 2, 3), { fromNow: true })).kept).toEqual(['run-3']);
  expect(workspace.spending.open('shared').total).toMatchObject({ requests: 8, usd: 8 });
});

const filesOf = (account) => {
  const folder = workspace.spending.folderOf(account);
  return readdirSync(folder).map((name) => join(folder, name));
};

it("counts a worker's play once, whichever commands are told of it", async () => {
  for (const totals of [[1, 2, 2], [1, 2], [3]]) {
    await using account = new Account(workspace, { name: 'shared' }, () => {});
    const perform = async (_, { charge }) => totals.map((usd) => charge('a', { ...NOTHING_SPENT, requests: usd, usd }));
    await account
      .over({ perform })
      .perform(job(0, 0), { site: { signal: new AbortController().signal }, committed() {} });
  }
  expect(workspace.spending.open('shared').total.usd).toBe(3);
});

it('keeps one line for each play, and reads past a line that a kill cut short', async () => {
  await command(99, jobsOf(2, 3));
  const [file] = filesOf('shared');
  expect(readFileSync(file, 'utf8').match(/\n/g)).toHaveLength(2);
  appendFileSync(file, '{"formatVersion":2,"pl');
  expect(workspace.spending.open('shared').total.usd).toBe(6);
});

it('names a damaged line, and holds no cap over it', async () => {
  await command(undefined, jobsOf(1, 1));
  const [file] = filesOf('shared');
  appendFileSync(file, 'nonsense\n');
  await expect(command(9, jobsOf(1, 1, 1))).rejects.toThrow(`${file}:2`);
  expect((await command(undefined, jobsOf(1, 1, 1))).kept).toHaveLength(1);
});

it('keeps no room for the jobs of a command that has fallen silent', async () => {
  await command(undefined, jobsOf(1, 1));
  const file = join(workspace.spending.folderOf('shared'), 'elsewhere.jsonl');
  const hold = { job: 'run-9', group: 'one', fromUsd: 0, limits: LIMITS };
  writeFileSync(file, `${JSON.stringify({ formatVersion: 2, hold })}\n`);
  expect(workspace.spending.open('shared').holds()).toEqual([hold]);
  utimesSync(file, 0, 0);
  expect(workspace.spending.open('shared').holds()).toEqual([]);
});
