import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { atomize } from '../src/factory/atomize.js';
import { checkEnvironments } from '../src/factory/check-environments.js';
import { cli, workflowParts, writeFiles } from './support/ranges.js';
import { desk, FLAG_PATH } from './support/tiny-library.js';

const sh = (script: string) => ['sh', '-c', script];
const store = {
  image: 'rangefactory/base',
  working_dir: '/srv/store',
  command: sh('echo store is up; touch /tmp/up; exec sleep 600'),
  healthcheck: { test: 'test -e /tmp/up' },
};
const ENVIRONMENTS = {
  crashes: desk({
    service: {
      command: sh(`cat ${FLAG_PATH}; seq 3000; exit 3`),
      depends_on: { store: { condition: 'service_healthy' } },
    },
    helpers: { store },
  }),
  hangs: desk({ service: { command: sh('echo waiting; exec sleep 600') } }),
  floods: desk({ service: { command: sh('echo first; yes | head -c 3000000; echo last; exit 1') } }),
  unsolved: desk({ solve: `echo private-step; ask read ${FLAG_PATH} >&2; echo private-complaint >&2; exit 5` }),
};

let parts;
const run = (args: string[], options?) => cli(parts.workspace.folder, args, options);
const keptFile = (message: string, name: string) =>
  join(parts.workspace.folder, new RegExp(`logs/${name}-\\w+\\.log`).exec(message)[0]);

beforeAll(async () => {
  parts = await workflowParts();
  for (const [name, files] of Object.entries(ENVIRONMENTS))
    writeFiles(join(parts.workspace.environmentFolder, name), files);
});

describe('looking into one environment', () => {
  it('runs a command on the host of a service that has exited, as its user, and passes on the status', async () => {
    const { status, stdout, stderr } = await run([
      'env',
      'exec',
      'crashes',
      '--',
      ...sh(`id -un; ls /app; cat ${FLAG_PATH}; exit 7`),
    ]);
    expect(stdout).toMatch(/^app\nserver.sh\nflag\{\w+\}\n$/);
    expect(stderr).toMatch(/Not ready: .*exited with status 3.*\n2993\n/);
    expect(status).toBe(7);
  });

  it('opens a shell beside a service that never answers, without waiting for its deadline', async () => {
    const { stdout, stderr } = await run(['env', 'shell', 'hangs', '--wait', '1', '--user', 'root'], {
      input: 'id -un; until pidof sleep >/dev/null; do usleep 20000; done; echo running',
    });
    expect(stdout).toBe('root\nrunning\n');
    expect(stderr).toContain('still starting after 1 s');
  });

  it("enters a helper's host with nothing started", async () => {
    const { json } = await run([
      '--json',
      'env',
      'exec',
      'crashes',
      '--service',
      'store',
      '--no-start',
      '--',
      ...sh('test -e /tmp/up || test -e /app/server.sh || pwd'),
    ]);
    expect(json).toMatchObject({ exitCode: 0, stdout: '/srv/store\n' });
  });

  it("prints every service's whole log", async () => {
    const { status, stdout } = await run(['env', 'logs', 'crashes']);
    expect(stdout).toMatch(/^== desk, exited with status 3 ==\nflag.*\n1\n(\d+\n){2999}== store ==\nstore is up\n$/);
    expect(status).toBe(0);
  });

  it('names a service that is not there', async () => {
    expect(await run(['env', 'logs', 'crashes', '--service', 'stor'])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/no service "stor".*store/),
    });
  });
});

describe('what a failure leaves', () => {
  it("is the log of each of the environment's services, private, capped and without secrets", async () => {
    const [crash, flood] = (await checkEnvironments(['crashes', 'floods'], parts)).map(
      ({ checks }) => checks[2].detail,
    );
    const file = keptFile(crash, 'crashes-desk');
    expect(readFileSync(file, 'utf8')).toMatch(/^flag\{\[secret\]\}\n1\n(\d+\n){2999}$/);
    expect(statSync(file).mode & 0o077).toBe(0);
    expect(readFileSync(keptFile(crash, 'crashes-store'), 'utf8')).toBe('store is up\n');
    const capped = readFileSync(keptFile(flood, 'floods-desk'), 'utf8');
    expect([capped.slice(0, 6), capped.slice(-5), capped.includes('bytes left out')]).toEqual([
      'first\n',
      'last\n',
      true,
    ]);
    expect(capped.length).toBeLessThan(2 ** 20 + 100);
  });

  it("is the witness's output, in no file that an export or a report reads", async () => {
    const [{ failure }] = await atomize(['unsolved'], parts);
    const file = keptFile(failure, 'unsolved-witness');
    expect(readFileSync(file, 'utf8')).toMatch(/status 5.*private-step.*\[secret\]\}\nprivate-complaint/s);
    expect(statSync(file).mode & 0o077).toBe(0);
    const holders = readdirSync(parts.workspace.folder, { recursive: true, encoding: 'utf8' })
      .filter((path) => !/^(environments|blobs)\//.test(path))
      .map((path) => join(parts.workspace.folder, path))
      .filter((path) => statSync(path).isFile() && /private-(step|complaint)/.test(readFileSync(path, 'utf8')));
    expect(holders).toEqual([file]);
  });
});
