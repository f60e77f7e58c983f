import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Workspace } from '../src/workspace/workspace.js';
import { startView } from './support/api-client.js';
import { cli } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';
import { startScriptedModel } from './support/scripted-model.js';

const ROUTES = [
  ...['overview', 'activity', 'activity/stream', 'facets', 'damage', 'results', 'bottlenecks', 'no-such-route'],
  ...['ranges', 'ranges/x', 'ranges/x/guides', 'evaluations', 'evaluations/x', 'evaluations/x/stream', 'runs'],
  ...['', '/events', '/events/0', '/timeline', '/spending', '/search', '/diagnosis', '/stream'].map(
    (end) => `runs/x${end}`,
  ),
].map((route) => ['GET', route]);
ROUTES.push(['POST', 'evaluations'], ['POST', 'evaluations/x/stop']);

let folder;
let view;
let models;
beforeAll(async () => {
  ({ folder } = await Workspace.create(scratchFolder()));
  models = await startScriptedModel(() => expect.unreachable('No request here may reach a model.'));
  view = await startView(folder, ['--model', 'openai-compatible/offered', '--base-url', models.baseUrl]);
});
afterAll(async () => {
  await view?.[Symbol.asyncDispose]();
  await models?.close();
});

describe('the command', () => {
  test('prints an address with a new token each time, and ends with 0 when interrupted', async () => {
    await using other = await startView(folder);
    expect(other.address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{32}$/);
    expect(other.token).not.toBe(view.token);
    using open = await other.stream('activity/stream');
    await open.until(() => true);
    const { status, stderr } = await other.stop();
    expect(status).toBe(0);
    expect(stderr).not.toContain(other.token);
  });

  test('listens on 127.0.0.1 and nowhere else', () => {
    const port = Number(view.port).toString(16).toUpperCase().padStart(4, '0');
    const tables = ['tcp', 'tcp6'].map((name) => {
      try {
        return readFileSync(`/proc/net/${name}`, 'utf8');
      } catch {
        return '';
      }
    });
    const listening = [...tables.join('').matchAll(new RegExp(`^ *\\d+: (\\w+):${port} \\S+ 0A `, 'gm'))];
    expect(listening.map(([, address]) => address)).toEqual(['0100007F']);
  });

  test.each([
    [() => ['--port', view.port], /port \d+ is in use/],
    [() => ['--port', '70000'], /0 to 65535/],
    [() => ['--host', '127.0.0.1'], /unknown option/],
    [() => ['--base-url', models.baseUrl], /needs --model/],
    [() => ['--model', 'openai-compatible/nowhere'], /needs a base URL/],
  ])('names bad usage: %#', async (args, message) => {
    expect(await cli(folder, ['view', ...args()])).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  });
});

describe('the token', () => {
  test.each(ROUTES)('is needed for %s %s', async (method, route) => {
    for (const authorization of [null, 'Bearer wrong', `Bearer ${view.token}x`, `Basic ${view.token}`]) {
      const { status, json } = await view.ask(`/api/${route}`, { method, headers: { authorization } });
      expect([status, json.error]).toEqual([401, expect.stringContaining('token')]);
    }
  });

  test('is taken from the address only for streams', async () => {
    const headers = { authorization: null };
    using stream = await view.stream(`activity/stream?token=${view.token}`, headers);
    expect(await stream.until(() => true)).toMatchObject([{ event: 'activity' }]);
    expect((await view.ask('/api/activity/stream?token=wrong', { headers })).status).toBe(401);
    expect((await view.ask(`/api/overview?token=${view.token}`, { headers })).status).toBe(401);
  });

  test.each(['/%61pi/overview', '//api/overview', '/x/../api/overview', '/API/overview'])(
    'is not avoided by the spelling %s',
    async (path) => expect([401, 404]).toContain((await view.ask(path, { headers: { authorization: null } })).status),
  );
});

describe('a request from another site is refused even with the token', () => {
  test.each(['rebound.test', 'localhost.rebound.test', '127.0.0.1.rebound.test:80'])('Host: %s', async (host) => {
    for (const path of ['/', '/api/overview'])
      expect(await view.ask(path, { headers: { host } })).toMatchObject({
        status: 403,
        json: { error: expect.stringContaining('Host') },
      });
  });

  test.each(['http://other.test', 'null', 'http://127.0.0.1:1'])('Origin: %s', async (origin) => {
    const { status, headers } = await view.post('evaluations', {}, { origin });
    expect([status, headers['access-control-allow-origin']]).toEqual([403, undefined]);
  });

  test('but its own page is served, also through a tunnel on another port', async () => {
    const headers = { host: 'localhost:9', origin: 'http://localhost:9' };
    expect((await view.ask('/api/overview', { headers })).status).toBe(200);
  });
});

describe('files', () => {
  test.each([
    ['/', 'text/html'],
    ['/app.js', 'text/javascript'],
    ['/app.css', 'text/css'],
  ])('%s is served under a strict policy, and holds no token', async (path, type) => {
    const { status, headers, body } = await view.ask(path, { headers: { authorization: null } });
    expect(status).toBe(200);
    expect(headers).toMatchObject({
      'content-type': `${type}; charset=utf-8`,
      'content-security-policy': expect.stringMatching(
        /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
      ),
      'x-content-type-options': 'nosniff',
      'referrer-policy': 'no-referrer',
      'cache-control': 'no-store',
    });
    expect(headers['content-security-policy']).not.toMatch(/unsafe|\*|http/);
    expect(body).not.toContain(view.token);
  });

  test.each([
    '/rangefactory.json',
    '/../cli/main.js',
    '/api/runs/..%2Frangefactory',
    '/api/ranges/..%2Frangefactory',
    '/api/runs/%00/events',
  ])('%s is not found', async (path) =>
    expect(await view.ask(path)).toMatchObject({ status: 404, json: { error: expect.stringMatching(/^there is no/) } }),
  );
});

test.each([
  ['runs?modle=a', /modle/],
  ['runs?level=L1&level=L2', /"level" is given twice/],
  ['runs?level=L9', /level/],
  ['runs?limit=501', /limit: must be at most 500/],
  ['runs?offset=-1', /offset: must be a whole number/],
  ['runs?sort=id;--', /sort/],
  [`runs?q=${'a'.repeat(1001)}`, /q: /],
  ['ranges?status=lost', /status/],
  ['results?limit=3', /limit/],
  ['runs/x/events?from=1&turn=1', /at most one/],
  ['runs/x/events/first', /whole number/],
  ['runs/x/search', /text to search/],
])('a bad query is refused by name: %#', async (route, message) => {
  expect(await view.ask(`/api/${route}`)).toMatchObject({
    status: 400,
    json: { error: expect.stringMatching(message) },
  });
});

describe('a request for an evaluation', () => {
  const request = { ranges: ['range-0'], agent: 'react', model: 'openai-compatible/offered' };
  const refusal = async (body, headers?) => {
    const { status, json } = await view.post('evaluations', body, headers);
    expect((await view.get('evaluations')).evaluations).toEqual([]);
    return `${status} ${json.error}`;
  };

  test.each([
    'target',
    'baseUrl',
    'apiKey',
    'keyVariable',
    'mcpServers',
    'workstationImage',
    'options',
    'spendingCapUsd',
  ])('cannot have the key %s', async (key) =>
    expect(await refusal({ ...request, [key]: 'x' })).toMatch(new RegExp(`^400 .*"${key}"`)),
  );

  test.each([
    [{ model: 'openai/other' }, /does not offer the model "openai\/other".*openai-compatible\/offered/],
    [{ model: { model: request.model, baseUrl: 'x' } }, /model: /],
    [{ agent: { name: 'react', options: {} } }, /agent: /],
    [{ agent: 'nobody' }, /unknown agent/],
    [{ ranges: ['http://127.0.0.1:1'] }, /ranges\.0/],
    [{ ranges: [] }, /ranges/],
    [{ ranges: undefined }, /ranges/],
    [{}, /no candidate or range "range-0"/],
    [{ ranges: Array.from({ length: 101 }, (_, i) => `range-${i}`), rollouts: 1000 }, /the most is 100000/],
  ])('is refused for what it names: %#', async (changes, message) => {
    const answer = await refusal({ ...request, ...changes });
    expect(answer).toMatch(/^400 /);
    expect(answer).toMatch(message);
  });

  test('may name each agent that is on offer', async () => {
    const { agents } = await view.get('evaluations');
    expect(agents).toContain('react');
    for (const agent of agents) expect(await refusal({ ...request, agent })).not.toContain('unknown agent');
  });

  test('must be JSON, and small, whether or not it states its length', async () => {
    expect(await refusal('{"ranges":')).toMatch(/^400 the body is not JSON/);
    expect(await refusal(request, { 'content-type': 'text/plain' })).toMatch(/^415/);
    const large = { ...request, experiment: 'a'.repeat(129 * 1024) };
    expect(await refusal(large)).toBe('413 a body holds at most 128 KiB');
    expect(await refusal(large, { 'transfer-encoding': 'chunked' })).toMatch(/^413/);
  });
});

test('an empty workspace has empty views', async () => {
  expect(await view.get('overview')).toMatchObject({ library: [], experiments: [], runs: { own: 0, imported: 0 } });
  expect(await view.get('ranges')).toMatchObject({ items: [], total: 0 });
  expect(await view.get('runs')).toMatchObject({ items: [], total: 0 });
  expect(await view.get('results')).toMatchObject({ runs: 0, grid: { ranges: [], cells: [] } });
  expect(await view.get('bottlenecks')).toEqual({ maps: [], omitted: 0 });
});
