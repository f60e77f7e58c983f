import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { Workspace } from '../src/workspace/workspace.js';
import { cli } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';
import { startScriptedModel } from './support/scripted-model.js';
import { play } from './support/scripted-model-roles.js';
import { crossDesks, eventsOf, runExperiment, threeDesks } from './support/three-desks.js';

let workspace: Workspace;
beforeAll(async () => {
  const parts = await threeDesks();
  ({ workspace } = parts);
  await using server = await startScriptedModel(play(crossDesks));
  const model = { model: 'openai-compatible/scripted', baseUrl: server.baseUrl };
  await runExperiment(parts, { agents: ['react', 'planner'], models: [model] });
});

async function exported(...options: string[]) {
  const out = join(scratchFolder(), 'out');
  const result = await cli(workspace.folder, ['export', '--out', out, '--json', ...options]);
  expect(result.status, result.stderr).toBe(0);
  return { ...result, out };
}

const rowsIn = (file: string) =>
  readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

test('the default export has the milestones of real runs, and neither their text nor a reminder', async () => {
  const { out, stderr } = await exported('--format', 'jsonl');
  const react = rowsIn(out).find(({ agent }) => agent === 'react');
  expect(react).toMatchObject({ outcome: 'success', deepestHop: 3, verified: true, hasTranscript: false });
  expect(react.milestones).toMatchObject([1, 3, 5].map((turn) => ({ firstSeenTurn: turn, creditedTurn: turn + 1 })));
  expect(rowsIn(out).map(({ origin }) => origin)).toEqual(['evaluation', 'evaluation']);
  expect(readFileSync(out, 'utf8')).not.toContain('flag{');
  expect(stderr).toBe('');
});

test('a full export adds the validation and its guides, holds no flag, and asks for a review', async () => {
  const { out, stderr } = await exported('--format', 'jsonl', '--profile', 'full');
  expect(stderr).toContain('Review this export');
  expect(rowsIn(out).filter(({ guides }) => guides)).toMatchObject([
    {
      origin: 'validation',
      actor: 'guided',
      deepestHop: 3,
      turns: 3,
      guides: Array(3).fill({ guide: { steps: expect.any(Array) } }),
    },
  ]);
  for (const run of workspace.runs.all()) {
    const flags = JSON.stringify(await eventsOf({ workspace }, run)).match(/(?<=flag\{)[0-9a-f]{32}/g) ?? [];
    expect(flags).not.toEqual([]);
    for (const digits of flags) expect(readFileSync(out, 'utf8')).not.toContain(digits);
  }
});

test('import prints the totals of an export of real runs, and exits with 2 for what is no log', async () => {
  const { out } = await exported('--format', 'atif', '--profile', 'transcripts');
  const { folder } = await Workspace.create(scratchFolder());
  const [a, b] = workspace.runs.all();
  expect((await cli(folder, ['import', out, '--json'])).json).toMatchObject({
    runs: 2,
    turns: a.turns + b.turns,
    toolCalls: a.toolCalls + b.toolCalls,
    inputTokens: a.usage.inputTokens + b.usage.inputTokens,
    outputTokens: a.usage.outputTokens + b.usage.outputTokens,
  });
  const file = join(folder, 'rangefactory.json');
  expect(await cli(folder, ['import', file])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`${file}: is not`),
  });
});
