import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { writeFiles } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';

const USES = (path) => `import { value } from '${path}'; export const used = value;`;

/** Checks a tree in which each first file imports its second. */
function checked(imports) {
  const folder = scratchFolder();
  for (const [from, to, , statement = USES] of imports) {
    writeFiles(folder, {
      [`src/${from}.ts`]: statement(`${'../'.repeat(from.split('/').length - 1)}${to}.js`),
      [`src/${to}.ts`]: 'export const value = 1; export interface Shape {}',
    });
  }
  return spawnSync(process.execPath, ['scripts/check-imports.js', folder], { encoding: 'utf8' });
}

test('the rule fails for a command that imports a workflow, and for each other forbidden import', () => {
  const forbidden = [
    ['cli/commands/eval', 'evaluation/evaluate', 'doors-go-through-app'],
    [
      'cli/lazy',
      'evaluation/evaluate',
      'doors-go-through-app',
      (path) => `export const load = () => import('${path}');`,
    ],
    ['api/open-workspace', 'sandbox/contract', 'doors-go-through-app'],
    ['server/routes', 'factory/validate', 'doors-go-through-app'],
    ['jobs/worker', 'diagnosis/judge', 'jobs-know-no-workflow'],
    ['report/scores', 'app/report', 'imports-point-down'],
    ['images/cache', 'sandbox/contract', 'imports-point-down'],
    ['run/attempt', 'sandbox/container/host', 'others-import-only-the-sandbox-contract'],
    ['composer/search', 'composer/counting/count', 'selection-needs-no-counting'],
    ['agent/loop', 'verifier/secrets', 'agents-see-no-secrets'],
  ];
  const { status, stdout } = checked(forbidden);
  expect(status).toBe(1);
  for (const [from, to, rule] of forbidden) expect(stdout).toContain(`${rule}: src/${from}.ts imports src/${to}.ts`);
});

test("a command may call a verb, and name the type of a workflow's result", () => {
  const names = (path) => `import type { Shape } from '${path}'; export type Result = Shape;`;
  const allowed = [
    ['cli/commands/eval', 'app/evaluate'],
    ['cli/text', 'evaluation/evaluate', undefined, names],
  ];
  expect(checked(allowed).status).toBe(0);
});

test('the table in the manual has the layers of the rule, in their order', () => {
  const namesIn = (text) => [...text.matchAll(/[`'](\w+)[`']/g)].map(([, name]) => name);
  const rows = /^## Layers$(.*?)^## /ms.exec(readFileSync('docs/architecture.md', 'utf8'))[1].match(/^\| `[^|]*/gm);
  const layers = /const LAYERS = (.*?);/s.exec(readFileSync('scripts/check-imports.js', 'utf8'))[1];
  expect(namesIn(rows.join(''))).toEqual(namesIn(layers));
});
