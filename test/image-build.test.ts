// What a built image holds is tested in stock-daemons.test.ts, which has one.
import { chmodSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { buildImages } from '../src/app/images.js';
import { Session } from '../src/app/session.js';
import { InfrastructureError, InputError } from '../src/domain/errors.js';
import { pullImage } from '../src/images/pull.js';
import { bundledRecipes, readRecipe } from '../src/images/recipe.js';
import { container } from '../src/sandbox/container/isolation.js';
import { writeFiles } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';

const RELEASE = /^VERSION_CODENAME="?(\w+)/m.exec(readFileSync('/etc/os-release', 'utf8'))[1];
const cache = scratchFolder();
const session = new Session(scratchFolder(), { env: { RANGEFACTORY_CACHE: cache }, progress: { note() {} } });
const build = (request) => buildImages(session, { signal: new AbortController().signal, ...request });
const mine = { name: 'my/web', packages: ['no-such-package'] };

/** Makes apt on this machine see only these sources and settings. */
function useApt(sources, settings = '') {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'apt.conf.d'));
  writeFiles(folder, { 'sources.list': sources, config: `Dir::Etc "${folder}";\n${settings}` });
  vi.stubEnv('APT_CONFIG', join(folder, 'config'));
  onTestFinished(() => vi.unstubAllEnvs());
}

async function serve(answer) {
  const server = createServer(answer);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `127.0.0.1:${server.address().port}`;
}

test.each([
  [{ packages: ['curl'] }, /name the image that --packages is for/],
  [{ name: 'my/web' }, /give --packages for "my\/web", or name a bundled image: .*workstation/],
  [{ name: 'rangefactory/base', packages: ['curl'] }, /cannot be the name of an image/],
  [{ name: 'a b', packages: ['curl'] }, /cannot be the name of an image/],
  [{ name: 'my/web', packages: Array.from({ length: 501 }, (_, i) => `p${i}`) }, /at most 500 packages/],
  ...['--help', './own.deb', 'curl-', '?essential', 'a b', 'Curl', 'curl=1', 'curl\n'].map((name) => [
    { name: 'workstation', packages: [name] },
    /is not the name of a Debian package/,
  ]),
])('request %# is refused by its cause', async (request, cause) => {
  await expect(build(request)).rejects.toThrow(expect.objectContaining({ name: InputError.name }));
  await expect(build(request)).rejects.toThrow(cause);
});

test('a machine without a source is told where to name one', async () => {
  useApt('# none\n');
  await expect(build(mine)).rejects.toThrow(/apt has no mirror on this machine.*sources\.list/);
});

test("the machine's proxy is used, and a mirror that fails is named without its password", async () => {
  const asked = [];
  const proxy = await serve((request, response) => {
    asked.push(request.url);
    response.writeHead(403).end();
  });
  useApt(`deb http://me:hunter2@127.0.0.1:9/debian ${RELEASE} main\n`, `Acquire::http::Proxy "http://${proxy}";`);
  const error = await build(mine).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InfrastructureError);
  expect(error.message).toMatch(/No mirror could be used.*\n.*127\.0\.0\.1:9/);
  expect(error.message).not.toContain('hunter2');
  expect(asked[0]).toContain(`/debian/dists/${RELEASE}/InRelease`);
});

test('a package that the mirror lacks is named', async () => {
  const index = 'Package: other\nVersion: 1\nArchitecture: all\nFilename: other.deb\nSize: 1\nEssential: yes\n';
  const mirror = await serve(({ url }, response) =>
    url.endsWith('/Packages') ? response.end(index) : response.writeHead(404).end(),
  );
  useApt(`deb [trusted=yes] http://${mirror}/ ./\n`);
  await expect(build({ ...mine, name: 'modsecurity' })).rejects.toThrow(/have no package named .*no-such-package/);
});

test('a build that is stopped leaves nothing behind', async () => {
  const stop = new AbortController();
  const mirror = await serve(() => stop.abort(new Error('stopped')));
  useApt(`deb http://${mirror}/debian ${RELEASE} main\n`);
  const temporary = scratchFolder();
  chmodSync(temporary, 0o1777);
  vi.stubEnv('TMPDIR', temporary);
  await expect(build({ ...mine, signal: stop.signal })).rejects.toThrow('stopped');
  expect([...readdirSync(temporary), ...readdirSync(join(cache, 'store/images'))]).toEqual([]);
});

describe('a bundled image that is missing', () => {
  let images;
  beforeAll(async () => {
    ({ images } = await container.open(cache));
  });

  test.each(bundledRecipes())('%s has a recipe, which the error names', async (name) => {
    expect((await readRecipe(name)).packages.length).toBeGreaterThan(0);
    await expect(images.resolve(`rangefactory/${name}`)).rejects.toThrow(`"rangefactory image build ${name}"`);
  });

  test('is never looked for in a registry, where its name could be anyone’s', async () => {
    const { failure } = await pullImage({ name: 'rangefactory/workstation' }, images, { from: 'registry' });
    expect(failure).toMatch(/not looked for in a registry\n.*image build workstation/);
  });
});
