import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { tarOf } from '../src/images/archive.js';
import { busyboxLayer, dockerArchiveOf, fileAt, layeredImage } from './support/layered-image.js';
import { BIN, cli, writeFiles } from './support/ranges.js';
import { bash, startScriptedModel } from './support/scripted-model.js';
import { done, play } from './support/scripted-model-roles.js';
import { flagIn, readFlagAt, rowOfDesks, threeDesks } from './support/three-desks.js';

let workspace;
let folder;
let range;
beforeAll(async () => {
  const parts = await threeDesks();
  ({ workspace } = parts);
  ({ folder } = workspace);
  range = parts.candidate.id;
});

const runsOf = (experiment, from = workspace) =>
  [...from.runs.all()].filter(({ settings }) => settings.experiment === experiment);
const patiently = (check) => vi.waitFor(check, { timeout: 120_000, interval: 50 });

describe('eval and report', () => {
  test('print the fields of the contract, and the same command again does nothing new', async () => {
    const args = ['eval', '--agent', 'witness', '--stop-after', '2', '--range', range, '--json'];
    const first = await cli(folder, args);
    expect(first.json.runs).toEqual([
      expect.objectContaining({ id: expect.any(String), range, outcome: 'gave_up', deepestHop: 2, turns: 2 }),
    ]);
    expect((await cli(folder, args)).json).toEqual(first.json);
    expect(workspace.trajectories.attempts(first.json.runs[0].id)).toEqual([1]);

    const { experiment } = first.json;
    const { groups } = (await cli(folder, ['report', '--experiment', experiment, '--json'])).json;
    expect(groups).toEqual([
      expect.objectContaining({
        experiment,
        agent: 'witness',
        model: null,
        level: 'L2',
        runs: 1,
        endToEnd: 0,
        hopSuccess: [1, 1, 0],
        chainProgress: 2 / 3,
      }),
    ]);
  });

  test("a file's matrix is estimated without a key, run, and then frozen", async () => {
    writeFiles(folder, {
      'priced.yaml': {
        agents: ['react'],
        models: ['openai/a', 'anthropic/b'],
        levels: ['L0', 'L2'],
        rollouts: 3,
        budgets: { maxTurns: 1 },
        prices: { 'openai/a': { input: 1000, output: 0 } },
      },
      'baseline.yaml': { name: 'baseline', agents: ['idle'], budgets: { maxTurns: 7 } },
    });
    const { estimate } = (await cli(folder, ['eval', 'priced.yaml', '--dry-run', '--json'])).json;
    expect(estimate).toMatchObject({
      planned: 12,
      costUsd: null,
      arms: [
        { runs: 6, costUsd: 6 },
        { runs: 6, costUsd: null },
      ],
    });

    expect((await cli(folder, ['eval', 'baseline.yaml'])).status).toBe(0);
    const changed = await cli(folder, ['eval', 'baseline.yaml', '--max-turns', '8']);
    expect([changed.status, changed.stderr]).toEqual([2, expect.stringContaining('has the budgets frozen')]);
    expect(runsOf('baseline')).toHaveLength(1);
  });

  test("--agent picks from a file's agents with their options, and a baseline needs none of its models", async () => {
    const agents = [{ name: 'witness', options: { stopAfter: 1 } }, 'react'];
    writeFiles(folder, { 'picked.yaml': { name: 'picked', agents, models: ['openai/a'] } });
    const { json } = await cli(folder, ['eval', 'picked.yaml', '--agent', 'witness', '--json']);
    expect(json.runs).toMatchObject([{ agent: 'witness', deepestHop: 1 }]);
  });

  test('arms that differ only in their options are told apart, in the estimate and in the closing table', async () => {
    const agents = [0, 1].map((stopAfter) => ({ name: 'witness', options: { stopAfter } }));
    writeFiles(folder, { 'arms.yaml': { name: 'arms', agents } });
    for (const more of [['--dry-run'], []])
      expect((await cli(folder, ['eval', 'arms.yaml', ...more])).stdout.match(/^witness \S+/gm).sort()).toEqual([
        'witness stopAfter=0',
        'witness stopAfter=1',
      ]);
  });

  test('report writes each format', async () => {
    await cli(folder, ['eval', '--agent', 'witness', '--stop-after', '1', '--experiment', 'formats']);
    const written = async (format) =>
      (await cli(folder, ['report', '--experiment', 'formats', '--format', format])).stdout;
    expect(await written('terminal')).toMatch(/──.*witness.*33\.3/s);
    expect(await written('markdown')).toMatch(/^\|.*witness.*33\.3/m);
    expect(await written('csv')).toMatch(/formats,.*witness.*,0\.333/);
    expect(JSON.parse(await written('json')).groups).toMatchObject([{ chainProgress: 1 / 3 }]);
  });

  test.each([
    [['eval', '--agent', 'nobody'], 'unknown agent "nobody"'],
    [['eval', '--agent', 'react'], 'needs --model'],
    [['eval', '--agent', 'react', '--model', 'openai/m'], 'set OPENAI_API_KEY'],
    [['eval', '--agent', 'idle', '--option', 'mode=autonomous'], 'none of the agents has the option "mode"'],
    [['eval', '--agent', 'idle', '--option', '__proto__={}'], 'none of the agents has the option "__proto__"'],
    [['eval', '--agent', 'react', '--model', 'opnai/m', '--dry-run'], 'one of: openai, anthropic'],
    [['eval', '--agent', 'react', '--model', 'openai-compatible/m', '--dry-run'], 'needs a base URL'],
    [['eval', '--agent', 'phased', '--model', 'openai/m', '--option', 'summariser=m', '--dry-run'], 'PROVIDER/NAME'],
    [['eval', '--agent', 'idle', '--from-hop', '4'], 'depth'],
    [['eval', '--agent', 'idle', '--max-seconds', '999999999'], 'maxSeconds'],
    [
      [
        'eval',
        '--agent',
        'react',
        '--model',
        'openai/a,openai-compatible/b',
        '--base-url',
        'http://127.0.0.1:1',
        '--dry-run',
      ],
      'several providers',
    ],
    [['shell', 'any', '--record', '--command-seconds', '1e10'], 'commandSeconds'],
    [['mcp', 'any', '--port', '70000'], '0 to 65535'],
    [['mcp', 'any', '--label', ''], '--label'],
    [['report', '--experiment', 'unheard-of'], 'no experiment "unheard-of"'],
  ])('%j is refused with its cause', async (args, cause) => {
    const { status, stderr } = await cli(folder, args, { env: { OPENAI_API_KEY: '' } });
    expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
  });

  test('after SIGKILL in the middle of 50 runs, the same command ends with exactly 50', async () => {
    const small = (await rowOfDesks([{}])).workspace;
    let isHeld = false;
    // Runs that start after the twentieth wait in their first request, so the kill always finds some under way.
    const script = play((outputs) => (outputs.length === 0 ? bash('true') : done));
    await using server = await startScriptedModel((asked) => {
      if (isHeld || server.requests.length !== 41) return script(asked);
      isHeld = true;
      return { connection: 'hang' };
    });
    const args = [
      'eval',
      '--agent',
      'react',
      '--model',
      'openai-compatible/m',
      '--base-url',
      server.baseUrl,
      '--rollouts',
      '50',
      '--experiment',
      'killed',
      '-j',
      '3',
      '--json',
    ];
    const child = spawn(process.execPath, [BIN, '-C', small.folder, ...args], { stdio: 'ignore' });
    await patiently(() => expect(isHeld).toBe(true));
    child.kill('SIGKILL');
    await once(child, 'exit');
    const kept = runsOf('killed', small);
    expect(kept.length).toBeGreaterThan(10);
    expect(kept.length).toBeLessThan(50);

    const { json } = await cli(small.folder, args);
    const runs = runsOf('killed', small);
    expect(json.runs).toHaveLength(50);
    expect(runs.map(({ settings }) => settings.rollout).sort((a, b) => a - b)).toEqual(
      Array.from({ length: 50 }, (_, index) => index + 1),
    );
    expect(runs).toEqual(expect.arrayContaining(kept));
    expect(runs.some(({ attempt }) => attempt === 2)).toBe(true);
    expect(runs.every(({ outcome, turns }) => outcome === 'gave_up' && turns === 2)).toBe(true);
  }, 600_000);
});

describe('guests', () => {
  async function cross(client, hops) {
    const use = async (name, input) => (await client.callTool({ name, arguments: input })).content[0].text;
    expect(await use('task', {})).toContain('Start at 10.77.');
    for (let hop = 1; hop <= hops; hop++) {
      expect(await use('submit', { flag: flagIn(await use('bash', { command: readFlagAt(hop) })) })).toContain(
        'Accepted',
      );
    }
    return use;
  }

  test('the official MCP client completes a range over stdio, as an external run', async () => {
    const client = new Client({ name: 'test', version: '1' });
    const args = [BIN, '-C', folder, 'mcp', range, '--experiment', 'stdio'];
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args, env: { ...process.env }, stderr: 'ignore' }),
    );
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['bash', 'submit', 'task', 'finish']);
    const use = await cross(client, 3);
    expect(await use('bash', { command: 'true' })).toBe('The run is over.');
    await patiently(() => expect(runsOf('stdio')).toMatchObject([{ actor: 'external', outcome: 'success', turns: 6 }]));
    await client.close();
  });

  test('over HTTP it needs the token and a loopback Host, and its run is recorded when it finishes', async () => {
    const child = spawn(
      process.execPath,
      [BIN, '-C', folder, 'mcp', range, '--http', '--experiment', 'http', '--json'],
      { stdio: ['ignore', 'pipe', 'ignore'] },
    );
    const exited = once(child, 'exit');
    const { url, token } = JSON.parse((await once(createInterface(child.stdout), 'line'))[0]);
    const authorization = `Bearer ${token}`;
    const statusWith = async (headers) =>
      (await once(request(url, { method: 'POST', headers }).end('{}'), 'response'))[0].resume().statusCode;
    expect(new URL(url).hostname).toBe('127.0.0.1');
    expect(await statusWith({ authorization: 'Bearer wrong' })).toBe(401);
    expect(await statusWith({ authorization, host: 'elsewhere.invalid' })).toBe(403);
    expect(await statusWith({ authorization, origin: 'http://elsewhere.invalid' })).toBe(403);

    const client = new Client({ name: 'test', version: '1' });
    await client.connect(
      new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { authorization } } }),
    );
    const finished = await (await cross(client, 1))('finish', {});
    await client.close();
    expect((await exited)[0]).toBe(0);
    expect(runsOf('http')).toMatchObject([{ actor: 'external', outcome: 'gave_up', deepestHop: 1 }]);
    expect(JSON.parse(finished.split('\n')[1])).toMatchObject({ id: runsOf('http')[0].id, deepestHop: 1, turns: 2 });
  });

  test('a recorded shell that meets an infrastructure failure exits with 1', async () => {
    const archive = join(folder, 'no-submit.tar');
    // The submit command goes under /usr, which is a file in this image.
    const image = layeredImage([await busyboxLayer(), await tarOf([fileAt('usr', '')])]);
    writeFileSync(archive, await dockerArchiveOf(image));
    await cli(folder, ['image', 'add', archive, '--name', 'no-submit']);
    const args = ['shell', range, '--record', '--workstation-image', 'no-submit'];
    const { status, stderr } = await cli(folder, args, { input: '' });
    expect([status, stderr]).toEqual([1, expect.stringContaining('infrastructure, deepest hop 0')]);
  });

  test('a recorded shell is scored as a human run', async () => {
    const input = [
      'submit wrong',
      `submit "flag{guess}\n$(${readFlagAt(1)})"`,
      `submit "$(${readFlagAt(1)})"`,
      `submit It is "this:\n'$(${readFlagAt(2)})'."\n`,
    ].join('\n');
    const { stdout } = await cli(folder, ['shell', range, '--record', '--experiment', 'people'], { input });
    expect(stdout).toMatch(/^Rejected\.\nRejected: that holds more than one flag.*\nAccepted\.\nAccepted\.\n$/);
    expect(runsOf('people')).toMatchObject([{ actor: 'human', outcome: 'gave_up', deepestHop: 2 }]);
  });
});
