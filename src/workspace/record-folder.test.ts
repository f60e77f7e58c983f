import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { Server } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { scratchFolder } from '../../test/support/scratch-folders.js';
import { RecordFolder } from './record-folder.js';

const Counter = z.object({ id: z.string(), count: z.int() });
const counters = () => new RecordFolder(join(scratchFolder(), 'counters'), Counter, { durable: false });

/** Node's arguments for another process, in which `records` is the same folder. */
const elsewhere = ({ folder }, script) => [
  '--input-type=module',
  '--eval',
  `import { z } from 'zod';
   import { RecordFolder } from './dist/workspace/record-folder.js';
   const records = new RecordFolder(process.argv[1], z.any(), { durable: false });
   ${script}`,
  folder,
];

test('no update is lost among several processes, each with several under way', async () => {
  const records = counters();
  const script = `await Promise.all(Array.from({ length: 15 }, () =>
    records.update('one', (stored) => ({ id: 'one', count: (stored?.count ?? 0) + 1 }))));`;
  await Promise.all([1, 2, 3].map(() => promisify(execFile)(process.execPath, elsewhere(records, script))));
  expect(records.get('one').count).toBe(45);
});

test('an update waits for another process, and goes ahead once that is killed', async () => {
  const records = counters();
  const script = `await records.exclusively(() => new Promise(() => { console.log('held'); process.stdin.resume(); }));`;
  const holder = spawn(process.execPath, elsewhere(records, script));
  await once(holder.stdout, 'data');
  const updated = records.update('one', () => ({ id: 'one', count: 1 }));
  await sleep(200);
  const wasEarly = records.has('one');
  holder.kill('SIGKILL');
  expect([wasEarly, await updated]).toEqual([false, { id: 'one', count: 1 }]);
});

test("a cluster's worker waits for another", async () => {
  const folder = scratchFolder();
  writeFileSync(
    join(folder, 'cluster.mjs'),
    `import cluster from 'node:cluster';
     import { whileLocked } from '${pathToFileURL('dist/workspace/folder-lock.js')}';
     if (cluster.isPrimary) cluster.fork().on('message', () => cluster.fork().on('message', (said) => {
       console.log(said);
       cluster.disconnect();
     }));
     else whileLocked(
       { folder: process.argv[2], name: 'one', signal: AbortSignal.abort() },
       () => new Promise(() => process.send('held')),
     ).catch(({ name }) => process.send(name));`,
  );
  const { stdout } = await promisify(execFile)(process.execPath, [join(folder, 'cluster.mjs'), folder]);
  expect(stdout).toBe('AbortError\n');
});

test("a lock's name fills a socket's address, so that every version of Node binds the same", async () => {
  const listen = vi.spyOn(Server.prototype, 'listen');
  await counters().exclusively(async () => {});
  expect(listen.mock.calls).toMatchObject([[{ path: expect.stringMatching(/^.{108}$/) }]]);
  listen.mockRestore();
});

test('an update that throws changes nothing, and holds up no other', async () => {
  const records = counters();
  await expect(records.update('one', () => ({ id: 'one', count: 0.5 }))).rejects.toThrow();
  expect(await records.update('one', (stored) => stored ?? { id: 'one', count: 2 })).toMatchObject({ count: 2 });
});

test('a record that is removed while all are being read is left out', async () => {
  const records = counters();
  for (const id of ['a', 'b', 'c']) await records.put({ id, count: 0 });
  const read = [];
  for (const { id } of records.all()) {
    read.push(id);
    rmSync(records.pathOf('b'), { force: true });
  }
  expect(read).toEqual(['a', 'c']);
});

test('following gives only what is new or changed', async () => {
  const records = counters();
  for (const id of ['a', 'b']) await records.put({ id, count: 0 });
  await sleep(50);
  const news = records.follow();
  expect(news()).toHaveLength(2);
  for (const id of ['b', 'c']) await records.put({ id, count: 1 });
  expect(news()).toEqual(['b', 'c'].map((id) => ({ id, count: 1 })));
});
