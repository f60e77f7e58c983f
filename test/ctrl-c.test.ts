// The command on a real pseudo-terminal, which sends Ctrl-C to its whole foreground process group.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { runTool } from '../src/sandbox/programs.js';
import { startRedis } from './support/queue.js';
import { BIN, cli, writeFiles } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';
import { bash, startScriptedModel, submit } from './support/scripted-model.js';
import { flagIn, readFlagAt, rowOfDesks } from './support/three-desks.js';

const PATIENCE = { timeout: 120_000 };
/** Each request costs $1, and a run takes two. */
const usage = { input: 1000, output: 0 };

let workspace;
beforeAll(async () => {
  ({ workspace } = await rowOfDesks([{}]));
});

function onTerminal(args, { env = {}, after = '' } = {}) {
  const words = [process.execPath, BIN, '-C', workspace.folder, ...args].map((word) => `'${word}'`).join(' ');
  const terminal = spawn('script', ['-qefc', after ? `${words} ${after}` : `exec ${words}`, '/dev/null'], {
    env: { ...process.env, ...env, TERM: 'xterm', SHELL: '/bin/bash' },
  });
  onTestFinished(() => void terminal.kill('SIGKILL'));
  terminal.stdin.on('error', () => {});
  let text = '';
  terminal.stdout.on('data', (chunk) => {
    text += chunk;
  });
  const screen = () => stripVTControlCharacters(text);
  const shows = (pattern) => vi.waitFor(() => expect(screen()).toMatch(pattern), PATIENCE);
  return {
    ...{ screen, shows, status: once(terminal, 'close').then(([status]) => status) },
    press: () => terminal.stdin.write('\x03'),
    /** Presses that come close together count as one. */
    pressUntil: (pattern) =>
      vi.waitFor(() => terminal.stdin.write('\x03') && expect(screen()).toMatch(pattern), {
        ...PATIENCE,
        interval: 1000,
      }),
  };
}

/** Four runs, two at a time, whose first replies are held back. Only a range that is still alive yields its flag. */
async function heldExperiment(name, { settings = {}, modelSettings = {} } = {}) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const server = await startScriptedModel(async ({ results: [read] }) => {
    await released;
    return { ...(read ? submit(flagIn(read.output)) : bash(readFlagAt(1))), usage };
  });
  onTestFinished(() => release() ?? server.close());
  const folder = scratchFolder();
  const model = { model: 'openai-compatible/m', baseUrl: server.baseUrl, price: { input: 1000, output: 0 } };
  writeFiles(folder, {
    'night.yaml': JSON.stringify({
      name,
      agents: ['react'],
      models: [{ ...model, ...modelSettings }],
      rollouts: 4,
      ...settings,
    }),
  });
  return {
    ...{ server, release, args: ['eval', `${folder}/night.yaml`, '--jobs', '2'] },
    asked: (count) => vi.waitFor(() => expect(server.requests).toHaveLength(count), PATIENCE),
    outcomes: () =>
      [...workspace.runs.all()].filter((run) => run.settings.experiment === name).map((run) => run.outcome),
  };
}

test('the first Ctrl-C keeps the runs under way, and the same command pays only for the rest', async () => {
  const { server, args, asked, release, outcomes } = await heldExperiment('once');
  const terminal = onTerminal(args);
  await asked(2);
  await terminal.shows(/compatible\/m +0 +2 +2 +\$0\.00/);
  terminal.press();
  await terminal.shows('Starting nothing more');
  release();
  expect(await terminal.status).toBe(1);
  expect([outcomes(), server.requests.length]).toEqual([['success', 'success'], 4]);
  expect(terminal.screen()).toMatch(
    /m +2 +0 +2 +\$4\.00 +4K\s.*2 success\s+Running: 2 of 4 left to do\.\s+.*same command again/s,
  );

  const again = await cli(workspace.folder, args);
  expect([again.status, outcomes().length, server.requests.length]).toEqual([0, 4, 8]);
  expect(again.stderr).toContain('m: 4 done, 0 running, 0 waiting; $8.00, 8K tokens; 4 success');
});

test.each([
  ['the cap', { settings: { spendingCapUsd: 3 } }, /0 +1 +3 .*cap of \$3\.00, which holds back 1 run/s],
  ['a rate limit', { modelSettings: { requestsPerMinute: 1 } }, /m: waits for its rate limit/],
])('the terminal says when %s holds a run back', async (name, more, words) => {
  const { server, args, asked } = await heldExperiment(name.replaceAll(' ', '-'), more);
  const terminal = onTerminal(args);
  await asked(1);
  await terminal.shows(words);
  await terminal.pressUntil('Stopping.');
  await terminal.status;
  expect(server.requests).toHaveLength(1);
});

test('the second Ctrl-C stops without waiting for the model', async () => {
  const { server, args, asked, outcomes } = await heldExperiment('twice');
  const terminal = onTerminal(args);
  await asked(2);
  await terminal.pressUntil('Stopping.');
  expect(await terminal.status).not.toBe(0);
  expect([outcomes(), server.requests.length]).toEqual([[], 2]);
});

test('runs are kept although Ctrl-C ends the program that reads the output', async () => {
  const { server, args, asked, release, outcomes } = await heldExperiment('piped');
  const terminal = onTerminal(args, { after: `2>&1 | (trap 'exec <&-; echo reader left' INT; cat)` });
  await asked(2);
  terminal.press();
  await terminal.shows('reader left');
  release();
  await terminal.status;
  expect([outcomes(), server.requests.length]).toEqual([['success', 'success'], 4]);
});

test('with a queue, Ctrl-C on both the worker and the command keeps the run that was begun', async () => {
  await using redis = await startRedis();
  const { server, args, asked, release, outcomes } = await heldExperiment('queued');
  const worker = onTerminal(['worker', '--queue', redis.url, '--jobs', '1', '--allow-url', server.baseUrl]);
  const command = onTerminal([...args, '--queue', redis.url]);
  await asked(1);
  for (const terminal of [worker, command]) terminal.press();
  await Promise.all([worker.shows('Taking no more jobs'), command.shows('Starting nothing more')]);
  release();
  expect([await worker.status, await command.status]).toEqual([0, 1]);
  expect([outcomes(), server.requests.length]).toEqual([['success'], 2]);
  expect(command.screen()).toMatch(/m +1 +0 +3 +\$2\.00.*3 of 4 left to do/s);
});

test("the machine's tools run outside the command's process group", async () => {
  const groupIn = (stat) => Number(stat.split(') ')[1].split(' ')[2]);
  const theirs = await runTool('busybox', ['cat', '/proc/self/stat']);
  expect(groupIn(theirs)).toBe(Number.parseInt(theirs, 10));
  expect(groupIn(theirs)).not.toBe(groupIn(readFileSync('/proc/self/stat', 'utf8')));
});
