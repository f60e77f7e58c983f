// A real Redis on loopback, and the program's workers and commands as processes of their own.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { afterAll, vi } from 'vitest';
import { queueAddress } from '../../src/jobs/queue/address.js';
import { connect } from '../../src/jobs/queue/connection.js';
import { container } from '../../src/sandbox/container/isolation.js';
import { BIN, BRIEF } from './ranges.js';
import { scratchFolder } from './scratch-folders.js';

/** These tests start many processes, and a busy machine may be slow to. The deadline only catches a hang. */
export const DEADLINE_MS = 600_000;

export const eventually = (check) => vi.waitFor(check, { timeout: DEADLINE_MS / 2, interval: 100 });

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** It dies with the test's process, however that ends. */
function started(command, options = {}) {
  const child = spawn('setpriv', ['--pdeathsig', 'KILL', ...command], {
    stdio: ['ignore', 'pipe', 'pipe'],
    ...options,
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].on('data', (text) => {
      output[name] += text;
    });
  }
  const ended = once(child, 'close').then(([status]) => ({ status, ...output }));
  const kill = (signal = 'SIGKILL') => {
    child.kill(signal);
    return ended;
  };
  const says = (pattern) =>
    eventually(() => {
      const text = output.stdout + output.stderr;
      if (!pattern.test(text)) throw new Error(`${pattern} is not in:\n${text}`);
    });
  return { output, ended, kill, says, [Symbol.asyncDispose]: () => kill() };
}

export const startCommand = (folder, args, env = {}, bin = BIN) =>
  started([process.execPath, BRIEF, bin, '-C', folder, ...args], { env: { ...process.env, ...env } });

/** A certificate for 127.0.0.1 that is its own authority. */
export function selfSigned() {
  const folder = scratchFolder();
  const [cert, key] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test';
  const rest = ['-addext', 'subjectAltName=IP:127.0.0.1', '-out', cert, '-keyout', key];
  execFileSync('openssl', [...request.split(' '), ...rest], { stdio: 'ignore' });
  return { cert, key };
}

/** `start` brings it back on the same port, with its data unless that is to be forgotten. */
export async function startRedis({ password, tls, settings = [] } = {}) {
  const port = await freePort();
  const listening = tls
    ? [
        '--port',
        '0',
        '--tls-port',
        port,
        '--tls-cert-file',
        tls.cert,
        '--tls-key-file',
        tls.key,
        '--tls-auth-clients',
        'no',
      ]
    : ['--port', port];
  const args = ['--bind', '127.0.0.1', ...listening, '--save', '', '--appendonly', 'yes', ...settings];
  if (password) args.push('--requirepass', password);
  let server;
  const redis = {
    folder: scratchFolder(),
    port,
    url: `redis${tls ? 's' : ''}://127.0.0.1:${port}`,
    async start({ forgetting = false } = {}) {
      if (forgetting) redis.folder = scratchFolder();
      server = started(['redis-server', ...args.map(String), '--dir', redis.folder]);
      await server.says(/Ready to accept/);
    },
    kill: () => server.kill(),
    async ask(...command) {
      const client = new Redis({ host: '127.0.0.1', port, password });
      return client.call(...command).finally(() => client.disconnect());
    },
    [Symbol.asyncDispose]: () => server.kill(),
  };
  await redis.start();
  return redis;
}

/** A server and a client of it, for all the tests of a file. */
export async function sharedRedis() {
  const server = await startRedis();
  const redis = await connect(queueAddress(server));
  afterAll(() => {
    redis.disconnect();
    return server.kill();
  });
  return { server, redis };
}

/** With a folder and an empty image cache of its own. */
export async function startWorker(args, env = {}, bin = BIN) {
  const folder = mkdtempSync(join(tmpdir(), 'rangefactory-worker-'));
  const cache = join(folder, 'cache');
  const worker = startCommand(folder, ['worker', ...args], { ...env, RANGEFACTORY_CACHE: cache }, bin);
  await worker.says(/takes \d+ at a time/);
  return {
    ...worker,
    cache,
    async [Symbol.asyncDispose]() {
      await worker.kill();
      await (await container.open(cache)).images.clear();
      rmSync(folder, { recursive: true });
    },
  };
}
