import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { beforeAll, describe, expect, test } from 'vitest';
import { Session } from '../src/app/session.js';
import { openWorkspace } from '../src/index.js';
import { serveRuns } from '../src/server/run-stream.js';
import { BIN } from './support/ranges.js';
import { eventsOf, flagIn, readFlagAt, threeDesks } from './support/three-desks.js';

let parts;
let library;
let range;
beforeAll(async () => {
  parts = await threeDesks();
  library = await openWorkspace({ folder: parts.workspace.folder });
  range = parts.candidate.id;
});

const runsOf = (name) => [...parts.workspace.runs.all()].filter(({ settings }) => settings.experiment === name);
const sh = (text) => ['sh', '-c', text];

describe('an open run', () => {
  test('is scored by the verifier, recorded, and stored as external under its label', async () => {
    await using run = await library.openRun({ range, experiment: 'whole', label: 'lab/model', harness: 'mine' });
    expect(run.task).toContain('Start at 10.77.');
    expect(() => run.describe({ headers: { key: 'sk-1' } })).toThrow('settings.headers');
    run.describe({ temperature: 0.5 });
    expect(await run.submit(`flag{${'0'.repeat(32)}}`)).toMatchObject({ accepted: false });
    const buried = `seq 30000; ${readFlagAt(1)}; seq 30000`;
    await run.submit(flagIn((await run.exec(sh(buried))).stdout));
    await run.exec(sh(`${readFlagAt(2)} >/tmp/found`));
    await run.submit(flagIn(Buffer.from(await run.readFile('/tmp/found')).toString()));
    await run.submit(flagIn((await run.exec(sh(readFlagAt(3)))).stdout));
    expect(run.isOver).toBe(true);
    await expect(run.exec(['true'])).rejects.toMatchObject({ code: 'over' });

    const result = await run.finish();
    expect(result).toMatchObject({ outcome: 'success', deepestHop: 3, turns: 8, model: 'lab/model' });
    const [record] = runsOf('whole');
    expect(record).toMatchObject({ id: result.id, actor: 'external', settings: { agentOptions: { harness: 'mine' } } });
    expect(record.modelSettings).toEqual({ 'lab/model': { temperature: 0.5 } });
    expect(() => run.describe({ temperature: 1 })).toThrow('over');
    expect(record.objectives.map(({ firstSeenTurn }) => firstSeenTurn)).toEqual([2, 5, 7]);
    const calls = (await eventsOf(parts, record)).filter(({ type }) => type === 'tool');
    expect(calls.map(({ name }) => name).join(' ')).toBe('submit exec submit exec read_file submit exec submit');
    expect(calls[1]).toMatchObject({ input: { argv: sh(buried) }, truncated: true });
    expect(calls[4].secrets).toHaveLength(1);
  });

  test("acts as the user that is named, with that user's permissions, and survives what fails", async () => {
    await using run = await library.openRun({ range, experiment: 'aborted' });
    const bytes = Buffer.from(Array.from({ length: 70_000 }, (_, index) => index % 256));
    const guest = { user: '1234', cwd: '/tmp' };
    await run.writeFile('-new folder/-', bytes, guest);
    expect(bytes.equals(await run.readFile('/tmp/-new folder/-'))).toBe(true);
    const script = 'stat -c %u ./-new*/-; pwd; echo "$A" >&2; cat; exit 3';
    expect(await run.exec(sh(script), { ...guest, env: { A: 'a b' }, stdin: 'in' })).toMatchObject({
      ...{ exitCode: 3, stdout: '1234\n/tmp\nin', stderr: 'a b\n' },
    });

    await run.writeFile('below/file', 'here');
    expect((await run.exec(['cat', 'file'], { cwd: 'below' })).stdout).toBe('here');

    await run.exec(sh('umask 077; echo kept >/tmp/own; mkfifo /tmp/pipe'));
    const codeOf = (call) => call.catch(({ code, name }) => code ?? name);
    expect(await codeOf(run.readFile('own', guest))).toBe('permission-denied');
    expect(await codeOf(run.writeFile('own', 'lost', guest))).toBe('permission-denied');
    expect(await codeOf(run.readFile('/tmp/Permission denied'))).toBe('not-found');
    expect(await codeOf(run.readFile('/tmp'))).toBe('is-a-folder');
    expect(await codeOf(run.writeFile('/tmp', ''))).toBe('is-a-folder');
    expect(await codeOf(run.readFile('/dev/zero'))).toBe('too-large');
    expect(await codeOf(run.exec(['echo', '\0']))).toBe('InputError');
    expect(await run.exec(['true'], { user: 'nonesuch' })).toMatchObject({ exitCode: 126 });
    expect(await run.exec(['true', 'x'.repeat(200_000)])).toMatchObject({ exitCode: 126 });
    expect(await run.exec(['sleep', '600'], { timeoutMs: 50 })).toMatchObject({ timedOut: true });
    const signal = AbortSignal.timeout(200);
    await expect(run.readFile('/tmp/pipe', { signal })).rejects.toMatchObject({ name: 'TimeoutError' });
    expect((await run.exec(['cat', '/tmp/own'])).stdout).toBe('kept\n');

    await run.abort();
    await expect(run.finish()).rejects.toThrow('aborted');
    expect(runsOf('aborted')).toEqual([]);
  });

  test('keeps its budgets, whatever the caller asks for or claims', async () => {
    await using run = await library.openRun({ range, budgets: { maxTurns: 2, commandSeconds: 0.2 } });
    await expect(run.finish({ status: 'success' })).rejects.toThrow('status');
    expect(await run.exec(['sleep', '600'], { timeoutMs: 900_000 })).toMatchObject({ timedOut: true });
    await expect(run.readFile('/dev/ptmx')).rejects.toMatchObject({ code: 'timed-out' });
    await expect(run.submit('late')).rejects.toMatchObject({ code: 'over' });
    expect(await run.finish({ status: 'finished' })).toMatchObject({ outcome: 'budget', progress: 0, turns: 2 });
  });

  test.each([
    [{ range: '127.0.0.1' }, '127.0.0.1'],
    [{ target: '127.0.0.1' }, 'target'],
    [{ isolation: 'none' }, 'isolation'],
    [{ budgets: { maxTokens: 1 } }, 'maxTokens'],
  ])('refuses %j', async (options, cause) => {
    await expect(library.openRun({ range, ...options })).rejects.toThrow(cause);
  });
});

describe('the stream', () => {
  function connect() {
    const [input, output] = [new PassThrough(), new PassThrough()];
    const session = new Session(parts.workspace.folder, { env: process.env, progress: { note() {} } });
    const served = serveRuns(session, { input, output, signal: new AbortController().signal, maxLineBytes: 1000 });
    const waiting = new Map();
    createInterface(output).on('line', (line) => waiting.get(JSON.parse(line).id)(JSON.parse(line)));
    const send = (id, line) => new Promise((resolve) => waiting.set(id, resolve) && input.write(`${line}\n`));
    let last = 100;
    const call = (method, params, id = ++last) => send(id, JSON.stringify({ id, method, params }));
    return { input, served, send, call };
  }

  test('answers each bad request with its cause, and goes on', async () => {
    const { input, served, send, call } = connect();
    const faults = [
      [await send(null, 'words'), 'not JSON'],
      [await send(1, '{"id": 1, "method": 2}'), 'method'],
      [await call('ranges', { padding: 'x'.repeat(1000) }), 'limit of 1000 bytes'],
      [await call('constructor', { run: 'a' }), 'no method'],
      [await call('exec', { run: 'a', argv: ['true'] }), 'no run named'],
      [await call('open', { run: 'a', range, address: '127.0.0.1' }), 'address'],
    ];
    for (const [{ error }, cause] of faults)
      expect(error).toEqual({ code: 'input', message: expect.stringContaining(cause) });
    expect((await call('ranges', { scales: null })).result.ranges).toMatchObject([{ id: range }]);
    input.end();
    await served;
  });

  test('serves runs side by side, and counts none that is closed early or open when its input ends', async () => {
    const { input, served, call } = connect();
    const open = (run) => call('open', { run, range, experiment: 'streamed' });
    const [early] = await Promise.all([open('early'), call('close', { run: 'early' }), open('a'), open('b')]);
    expect(early.error.code).toBe('over');
    expect((await open('a')).error.message).toContain('already open');

    const slow = call('exec', { run: 'b', argv: ['sleep', '600'] }, 1);
    await call('writeFile', { run: 'a', path: '/tmp/f', content: 'AP8=' });
    expect(await call('readFile', { run: 'a', path: '/tmp/f' })).toMatchObject({
      result: { content: 'AP8=' },
      over: false,
    });
    expect((await call('writeFile', { run: 'a', path: '/tmp/f', content: '?' })).error.message).toContain('base64');
    await call('cancel', { call: 1 });
    expect((await slow).error.message).toContain('cancelled');
    expect((await call('readFile', { run: 'b', path: '/tmp/f' })).error.code).toBe('not-found');

    const blocked = await call('finish', { run: 'a', lastReply: { stopReason: 'content_filter' } });
    expect(blocked).toMatchObject({ result: { outcome: 'refusal', refusedBy: 'provider' }, over: true });
    const cut = call('exec', { run: 'b', argv: ['sleep', '600'] });
    input.end();
    await served;
    expect((await cut).error.code).toBe('over');
    expect(runsOf('streamed').map(({ id }) => id)).toEqual([blocked.result.id]);
  });

  test('ends when its parent dies, although its input stays open', async () => {
    const command = [process.execPath, BIN, '-C', parts.workspace.folder, 'drive'];
    const parent = spawn('sh', ['-c', '"$@" <&3 & wait', 'sh', ...command], {
      stdio: ['ignore', 'pipe', 'ignore', 'pipe'],
    });
    const answers = createInterface(parent.stdout);
    parent.stdio[3].write(
      `${JSON.stringify({ id: 1, method: 'open', params: { run: 'a', range, experiment: 'orphan' } })}\n`,
    );
    expect(JSON.parse((await once(answers, 'line'))[0])).toMatchObject({ over: false });
    parent.kill('SIGKILL');
    await once(answers, 'close');
    expect(runsOf('orphan')).toEqual([]);
  });
});
