// check-install copies this beside an installed package. It checks what that package's demo left, and its viewer.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { openWorkspace } from 'rangefactory';

const [folder, demoOutput] = process.argv.slice(2);

const said = readFileSync(demoOutput, 'utf8');
for (const line of [/^idle \(baseline\)/m, / early-stop /, / view$/m, / eval --agent react --model /])
  assert.match(said, line);
assert.ok(existsSync(join(folder, '.schemas', 'environment.json')));
for (const file of ['pyproject.toml', 'src/inspect_rangefactory/__init__.py'])
  assert.ok(existsSync(join('node_modules/rangefactory/integrations/inspect', file)), file);
await assert.rejects(import('rangefactory/dist/sandbox/container/isolation.js'), {
  code: 'ERR_PACKAGE_PATH_NOT_EXPORTED',
});

const { groups } = await (await openWorkspace({ folder })).report();
assert.deepEqual(groups.map(({ agent, baseline, endToEnd }) => `${agent} ${baseline} ${endToEnd}`).sort(), [
  'idle true 0',
  'witness true 0',
  'witness true 1',
]);

const viewer = spawn('rangefactory', ['-C', folder, '--json', 'view'], { stdio: ['ignore', 'pipe', 'ignore'] });
const closed = once(viewer, 'close');
try {
  const { value: line } = await createInterface(viewer.stdout)[Symbol.asyncIterator]().next();
  assert.ok(line, 'the viewer printed no address');
  const { url, token } = JSON.parse(line);
  const get = async (path) => {
    const response = await fetch(new URL(path, url), { headers: { authorization: `Bearer ${token}` } });
    assert.equal(response.status, 200, path);
    return response.text();
  };
  const files = [...(await get('/')).matchAll(/(?:src|href)="([^"]+\.(?:js|css))"/g)].map(([, path]) => path);
  assert.ok(files.length >= 2, 'the page names no script and style sheet');
  for (const path of files) assert.ok((await get(path)).length > 1000, path);
} finally {
  viewer.kill();
  await closed;
}
