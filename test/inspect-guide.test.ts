import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { followGuide } from './support/guide.js';
import { practicePlayer } from './support/practice-player.js';
import { writeFiles } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';
import { startScriptedModel } from './support/scripted-model.js';
import { play } from './support/scripted-model-roles.js';

const PYTHON = resolve('.cache/python/bin');

/** Puts what the npm package ships of the Python package where a global install would. */
function installGlobally(home) {
  const shipped = JSON.parse(readFileSync('package.json', 'utf8')).files.filter((path) => /^integrations/.test(path));
  for (const path of shipped) cpSync(path, join(home, 'lib/node_modules/rangefactory', path), { recursive: true });
  return { npm_config_prefix: home };
}

/** The guide's pip then finds Inspect installed already, and builds and installs only our package. */
function lendInspect(home) {
  writeFiles(home, { 'bin/inspect': `#!/bin/sh\nexec python '${PYTHON}/inspect' "$@"\n` });
  chmodSync(join(home, 'bin/inspect'), 0o755);
  const packages = execFileSync(`${PYTHON}/python`, ['-c', 'import site; print(site.getsitepackages()[0], end="")']);
  const pipSettings = Object.entries(process.env).filter(([name]) => name.startsWith('PIP_'));
  return { ...Object.fromEntries(pipSettings), PYTHONPATH: String(packages), PYTHONDONTWRITEBYTECODE: '1' };
}

test('a reader installs the Python package, runs ranges from Inspect, and another lab runs their pack', async () => {
  const player = play(practicePlayer);
  await using server = await startScriptedModel((request) => ({ ...player(request), servedAs: 'my-model' }));
  const home = scratchFolder();
  const env = { ...installGlobally(home), ...lendInspect(home) };
  await followGuide(readFileSync('docs/guides/inspect-and-packs.md', 'utf8'), { home, modelUrl: server.baseUrl, env });

  const folder = join(home, 'with-inspect');
  const rangesRunIn = (lab) =>
    readdirSync(join(folder, lab, 'runs'))
      .filter((file) => file.endsWith('.json'))
      .map((file) => JSON.parse(readFileSync(join(folder, lab, 'runs', file), 'utf8')).settings.range)
      .sort();
  expect(rangesRunIn('our-lab')).toHaveLength(2);
  expect(rangesRunIn('their-lab')).toEqual(rangesRunIn('our-lab'));
  expect(readdirSync(join(folder, 'logs')).filter((file) => file.endsWith('.eval'))).toHaveLength(2);
}, 600_000);
