// The processes that the benchmark kills. Each also dies with the benchmark, however that ends.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { scratchFolder } from '../../measure.js';

export function started(command, env = {}) {
  const child = spawn('setpriv', ['--pdeathsig', 'KILL', ...command], { env: { ...process.env, ...env } });
  const one = {
    output: '',
    ended: once(child, 'close').then(([status]) => status),
    async kill(signal = 'SIGKILL') {
      if (child.kill(signal)) one.killedAt ??= Date.now();
      await one.ended;
    },
  };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (text) => {
      one.output += text;
    });
  }
  return one;
}

/** With Redis's own defaults: snapshots, and no append-only file. `outages` says when it was away, and what it lost. */
export async function startRedis() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const folder = scratchFolder();
  const dump = join(folder, 'dump.rdb');
  const client = new Redis({ host: '127.0.0.1', port, maxRetriesPerRequest: null, retryStrategy: () => 50 });
  client.on('error', () => {});
  const [snapshots, outages] = [[], []];
  let server;
  const start = () => {
    server = started(['redis-server', '--bind', '127.0.0.1', '--port', `${port}`, '--dir', folder]);
    return client.ping();
  };
  await start();

  /** Writes are stopped first, so these are exactly the charges that go down with it. */
  async function crash() {
    await client.call('CLIENT', 'PAUSE', 60_000, 'WRITE');
    const values = await Promise.all((await client.keys('*:charges:*')).map((key) => client.hvals(key)));
    await server.kill();
    return values.flat().map((text) => JSON.parse(text).usd);
  }

  return {
    url: `redis://127.0.0.1:${port}`,
    outages,
    snapshots,
    async takeSnapshot() {
      await client.save();
      const copy = join(folder, `${snapshots.length}.snapshot`);
      copyFileSync(dump, copy);
      snapshots.push(copy);
    },
    /** `from` is `'its data'`, `'nothing'` or a snapshot. */
    async restart(from, afterMs) {
      const outage = { downAt: Date.now(), losesData: from !== 'its data', lostCharges: [] };
      if (outage.losesData) outage.lostCharges = await crash();
      else await server.kill('SIGTERM');
      if (from === 'nothing') rmSync(dump, { force: true });
      else if (outage.losesData) copyFileSync(from, dump);
      await sleep(afterMs);
      await start();
      outages.push({ ...outage, upAt: Date.now() });
    },
  };
}
