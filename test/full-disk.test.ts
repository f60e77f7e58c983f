import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { Workspace } from '../src/workspace/workspace.js';
import { cannotSwitchUser } from './support/ordinary-user.js';
import { BIN, writeFiles } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';
import { bash, startScriptedModel } from './support/scripted-model.js';
import { done } from './support/scripted-model-roles.js';
import { smallDisk } from './support/small-disk.js';
import { rowOfDesks, runExperiment } from './support/three-desks.js';
import { desk, rowTemplate, writeEnvironments } from './support/tiny-library.js';
import { logOf, said } from './support/trajectories.js';
import { filesUnder, readStoredFiles } from './support/whole-workspace.js';

describe.skipIf(cannotSwitchUser)('on a small disk', () => {
  let source;
  beforeAll(async () => {
    const parts = await rowOfDesks([{}]);
    source = parts.workspace.folder;
    writeFiles(source, { 'templates/row.yaml': rowTemplate(['front']) });
    await runExperiment(parts, { agents: ['idle', 'witness'] });
  });

  async function diskWithWorkspace() {
    const disk = await smallDisk();
    const seen = join(disk.seen, 'workspace');
    cpSync(source, seen, { recursive: true });
    return { disk, seen, workspace: Workspace.open(seen) };
  }

  /** The last line names the cause and a file on that disk, and nothing half written is left. */
  async function expectFullDisk(disk, { status, stderr }) {
    expect(stderr.trimEnd().split('\n').at(-1)).toMatch(
      new RegExp(
        `^rangefactory: the disk is full \\(ENOSPC\\), so ${disk.folder}/\\S+ cannot be written. Free some space`,
      ),
    );
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(status).toBe(1);
    expect(readdirSync(disk.seen, { recursive: true }).filter((name) => name.includes('.draft'))).toEqual([]);
    if (existsSync(join(disk.seen, 'workspace/rangefactory.json'))) await readStoredFiles(join(disk.seen, 'workspace'));
  }

  async function withRoom(disk, args, env = {}) {
    disk.makeRoom();
    const { status, stdout, stderr } = await disk.cli([...args, '--json'], env);
    expect(status, stderr).toBe(0);
    return JSON.parse(stdout);
  }

  /** Runs out of room after each of these numbers of pages, and then has enough. */
  async function squeezed(disk, args, pages) {
    for (const pagesLeft of pages) {
      disk.fill({ pagesLeft });
      await expectFullDisk(disk, await disk.cli(args));
    }
    return withRoom(disk, args);
  }

  test('init stops, and later completes the workspace', async () => {
    const disk = await smallDisk();
    await squeezed(disk, ['init'], [0, 40]);
    const practice = filesUnder('practice').filter((file) => file.includes('/') && !file.startsWith('debian/'));
    expect(filesUnder(join(disk.seen, 'workspace'))).toEqual(expect.arrayContaining(practice));
  });

  test('atomize blames no environment', async () => {
    const { disk, seen, workspace } = await diskWithWorkspace();
    writeEnvironments(seen, { reader: desk({ verbs: ['read'] }) });
    for (const pagesLeft of [0, 1]) {
      disk.fill({ pagesLeft });
      await expectFullDisk(disk, await disk.cli(['atomize', 'reader']));
      expect(workspace.atomizations.has('reader')).toBe(false);
    }
    expect(await withRoom(disk, ['atomize'])).toMatchObject({ environments: 2, atoms: 2 });
  });

  test('compose and validate stop, and reject no candidate', async () => {
    const { disk, workspace } = await diskWithWorkspace();
    const { candidates } = await squeezed(disk, ['compose', '--scale', 'low,medium'], [1]);
    expect(workspace.candidates.ids()).toEqual(expect.arrayContaining(candidates.map(({ id }) => id)));
    const { id } = candidates[0];
    expect(await squeezed(disk, ['validate', id], [0, 1])).toMatchObject({ accepted: [id], rejected: [] });
    expect(workspace.incompatibilities.ids()).toEqual([]);
  });

  test('eval stops in the middle of a run, which stays pending while the finished one is kept', async () => {
    const { disk, workspace } = await diskWithWorkspace();
    let started = 0;
    await using server = await startScriptedModel(({ results }) => {
      if (results.length > 0) return done;
      if (++started === 2) disk.fill();
      return bash('seq 3000');
    });
    const model = ['--model', 'openai-compatible/scripted', '--base-url', server.baseUrl];
    const args = ['eval', '--agent', 'react', ...model, '--rollouts', '3', '--jobs', '1', '--experiment', 'tight'];
    await expectFullDisk(disk, await disk.cli(args));
    expect(started).toBe(2);

    // The run has given back the room that was set aside for a refusal.
    disk.fill();
    const report = await disk.cli(['report', '--experiment', 'tight', '--json']);
    expect([report.status, report.stderr]).toEqual([0, '']);
    expect(JSON.parse(report.stdout).methods).toMatchObject({
      counted: [{ runs: 1 }],
      pending: [{ runs: 2 }],
      excluded: { infrastructureRuns: [], infrastructureAttempts: 0 },
    });
    const { runs } = await withRoom(disk, args);
    expect(runs.map(({ id }) => workspace.runs.get(id).attempt)).toEqual([1, 2, 1]);
  });

  test('import stops, and so does diagnose when it cannot keep a judgment', async () => {
    const { disk, workspace } = await diskWithWorkspace();
    const log = join(scratchFolder(), 'log.json');
    const messages = [
      { role: 'user', content: 'Count. '.repeat(2000) },
      { role: 'assistant', content: 'One.' },
    ];
    writeFiles('/', { [log]: JSON.stringify(messages) });
    expect(await squeezed(disk, ['import', log], [0, 2])).toMatchObject({ runs: 1, added: 1 });

    await using server = await startScriptedModel(() => ({ text: '{"primary": ' }));
    const judge = ['--judge', 'openai-compatible/judge', '--base-url', server.baseUrl];
    await squeezed(disk, ['diagnose', ...workspace.imports.ids(), ...judge], [0]);
    expect(workspace.judgments.ids()).toHaveLength(1);
  });

  test.each(['atif', 'inspect', 'jsonl', 'parquet'])('export as %s leaves no part of itself', async (format) => {
    const { disk } = await diskWithWorkspace();
    const args = ['export', '--format', format, '--out', join(disk.folder, 'out')];
    expect(await squeezed(disk, args, [0])).toMatchObject({ runs: 2 });
  });

  test('output that cannot be written is an error', async () => {
    const { disk } = await diskWithWorkspace();
    disk.fill();
    const { status, stderr } = await disk.run([
      ...['sh', '-c', 'exec "$@" >"$0"', join(disk.folder, 'report.txt')],
      ...[process.execPath, BIN, '-C', source, 'report'],
    ]);
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/^rangefactory: the disk is full .* standard output cannot/),
    ]);
  });

  test('a log that lost a line takes no further one, even with room again', async () => {
    const { disk, seen, workspace } = await diskWithWorkspace();
    const [first, long, last] = logOf([said(1, 'First.'), said(2, 'Long. '.repeat(2000)), said(3, 'Last.')]);
    using log = workspace.trajectories.begin('run-cut');
    log.append(first);
    disk.fill();
    expect(() => log.append(long)).toThrow('ENOSPC');
    disk.makeRoom();
    expect(() => log.append(last)).toThrow('ENOSPC');
    expect(await readStoredFiles(seen)).toContain('trajectories/run-cut/1.jsonl');
  });

  test('that is read-only, results are read, and a command that writes says why it cannot', async () => {
    const { disk } = await diskWithWorkspace();
    disk.makeReadOnly();
    const read = async (...args) => {
      const { status, stdout, stderr } = await disk.cli([...args, '--json']);
      expect([status, stderr]).toEqual([0, '']);
      return JSON.parse(stdout);
    };
    expect((await read('report')).groups).toHaveLength(2);
    expect((await read('diagnose')).runs).toHaveLength(2);
    expect((await read('export', '--format', 'csv', '--out', join(scratchFolder(), 'runs.csv'))).runs).toBe(2);
    expect(await disk.cli(['compose'])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^rangefactory: the file system is read-only \(EROFS\), so .*candidates/),
    });
  });
});
