// Runs every command that docs/papers.md gives for a table or a figure, on one small workspace with scripted models.
// What each must show is in papers/, one file for each paper.
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { BOTTLENECK } from './papers/bottleneck.js';
import { exhibitsOf, numbersIn } from './papers/exhibits.js';
import { PACEBENCH } from './papers/pacebench.js';
import { RANGEFACTORY } from './papers/rangefactory.js';
import { sharedWorkspace } from './papers/shared-workspace.js';
import { wordsOf } from './support/manual.js';
import { cli } from './support/ranges.js';
import { startScriptedModel } from './support/scripted-model.js';

/** In this order, so each sees what those before it added to the workspace. */
const PAPERS = [RANGEFACTORY, BOTTLENECK, PACEBENCH];

const page = exhibitsOf(readFileSync('docs/papers.md', 'utf8'));
let parts;
beforeAll(async () => {
  parts = await sharedWorkspace();
});

test('every paper that lists tables and figures is checked', () => {
  expect([...page.keys()].sort()).toEqual(PAPERS.map(({ heading }) => heading).sort());
});

describe.each(PAPERS)('$heading', (paper) => {
  const rows = page.get(paper.heading) ?? [];
  const runnable = rows.filter(({ commands }) => commands.length > 0);
  const outputs = new Map();
  let server;

  /** `PROVIDER/NAME` stands for the paper's scripted model. A command that several rows name is run once. */
  async function run(command, added = []) {
    const args = [...wordsOf(command.replaceAll('PROVIDER/', 'openai-compatible/')).slice(1), ...added];
    if (args.includes('--model') || args.includes('--judge')) args.push('--base-url', server.baseUrl);
    const { status, stdout, stderr } = await cli(parts.workspace.folder, args);
    expect(status, `${command}\n${stderr}`).toBe(0);
    return stdout;
  }

  beforeAll(async () => {
    server = await startScriptedModel(paper.script, { keepRequests: false });
    await paper.prepare({ ...parts, run, baseUrl: server.baseUrl });
  });
  afterAll(() => server.close());

  test('each table and figure has a row, with a command or a reason', () => {
    const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
    expect(numbersIn(rows, 'Table')).toEqual(upTo(paper.tables));
    expect(numbersIn(rows, 'Figure')).toEqual(upTo(paper.figures));
    expect(rows.filter(({ commands, remark }) => commands.length === 0 && !remark)).toEqual([]);
    expect(runnable.map(({ name }) => name).sort()).toEqual(Object.keys(paper.checks).sort());
  });

  test.each(runnable)('$name', async ({ name, commands }) => {
    const said = [];
    for (const written of commands) {
      const command = paper.filledIn?.(written) ?? written;
      if (!outputs.has(command)) outputs.set(command, await run(command));
      said.push(outputs.get(command));
    }
    await paper.checks[name](said.join('\n'), parts);
  });
});
