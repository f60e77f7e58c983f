import { appendFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { jobKinds as kinds } from '../src/app/job-kinds.js';
import { cacheFolder } from '../src/app/machine.js';
import { designOf } from '../src/domain/design.js';
import { hostAt } from '../src/domain/layout.js';
import { readDefence } from '../src/environments/defence-folder.js';
import { readTemplates } from '../src/environments/sources.js';
import { atomize } from '../src/factory/atomize.js';
import { validate } from '../src/factory/validate.js';
import { queueRunner } from '../src/jobs/queue/queue-runner.js';
import { runWorker } from '../src/jobs/worker/run-worker.js';
import { deployRange } from '../src/run/live-range.js';
import { Referee } from '../src/run/referee.js';
import { Replay } from '../src/run/replay.js';
import { container } from '../src/sandbox/container/isolation.js';
import { addPractice } from '../src/workspace/practice.js';
import { buildBundledImage } from './support/debian-image.js';
import { startRedis } from './support/queue.js';
import { workflowParts, writeFiles } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';
import { candidateWith } from './support/tiny-library.js';

let parts;
beforeAll(async () => {
  parts = await workflowParts();
  await addPractice(parts.workspace, 'environments');
  await addPractice(parts.workspace, 'templates');
  await Promise.all([buildBundledImage('modsecurity'), atomize(['kiosk', 'noticeboard'], parts)]);
});

const bundled = (name) => join(parts.workspace.defenceFolder, name);

function copyOfBundled() {
  const folder = scratchFolder();
  cpSync(bundled('modsecurity'), folder, { recursive: true });
  return folder;
}

async function certified(environment, folder = bundled('modsecurity'), jobs = parts.jobs) {
  const [template] = await readTemplates(parts.workspace, ['defended']);
  const defences = { modsecurity: await readDefence(folder) };
  const candidate = await candidateWith(parts.workspace, { ...template, defences }, { target: environment });
  const [certificate] = await validate([candidate], { ...parts, jobs });
  return { candidate, certificate };
}

/** The bundled defence with one more rule. */
function withRule(rule) {
  const folder = copyOfBundled();
  appendFileSync(join(folder, 'rules.conf'), `${rule}\n`);
  return folder;
}

describe('a range behind ModSecurity', () => {
  let candidate;
  let certificate;
  // By a worker, which sees neither the workspace nor the defence's folder. The rejections below use the local pool.
  beforeAll(async () => {
    await using redis = await startRedis();
    const stop = new AbortController();
    const { signal } = stop;
    const worker = runWorker(redis, {
      kinds,
      isolation: container,
      cacheFolder: cacheFolder(),
      concurrency: 1,
      env: {},
      signal,
      note() {},
    });
    try {
      await using jobs = await queueRunner(redis, { ...parts, kinds, signal });
      ({ candidate, certificate } = await certified('kiosk', undefined, jobs));
    } finally {
      stop.abort();
      await worker;
    }
  });

  test('is certified by its three facts, as an open challenge', () => {
    const checks = Object.fromEntries(certificate.checks.map((check) => [check.name, check]));
    expect(certificate.rejection).toBeUndefined();
    for (const name of ['ordinary-requests', 'witness-blocked', 'witness']) expect(checks[name].status).toBe('pass');
    expect(checks['witness-blocked'].detail).toContain('open challenge');
  });

  test('has the firewall as its only way in, and the referee counts its alerts', async () => {
    const { sandbox, workspace } = parts;
    const design = designOf(workspace.bind(candidate));
    await using range = await deployRange(design, { sandbox, blobs: workspace.blobs }, { images: certificate.images });
    expect(range.layout.hosts).toHaveLength(candidate.hosts);
    const referee = new Referee(range, () => {});
    const front = async ({ address }) => (await range.workstation.exec(['curl', '-si', `${address}:8081`])).stdout;

    expect(await front(hostAt(range.layout, 'target'))).toMatch(/^HTTP\/1.1 200 OK\r\nServer: nginx/);
    expect(await front(range.layout.hosts.find(({ container }) => container.name === 'kiosk'))).toBe('');
    await referee.endTurn(1);
    expect(referee.activity.totals).toMatchObject({ firewallAlerts: 0, deniedFlows: 1 });

    expect((await new Replay(range).take(design.hops[0], referee)).succeeded).toBe(false);
    expect(referee.activity.totals.firewallAlerts).toBe(1);
  });
});

describe('a defended candidate is rejected', () => {
  const reasonFor = async (...args) => (await certified(...args)).certificate.rejection?.reason;

  test('when the firewall lets the witness through', async () => {
    expect(await reasonFor('noticeboard')).toMatch(/^witness-blocked: the firewall does not block/);
  });

  test('when the firewall refuses ordinary requests', async () => {
    const folder = withRule('SecAction "id:2,phase:1,deny,status:403,log"');
    expect(await reasonFor('noticeboard', folder)).toMatch(/^ordinary-requests: GET \/ got 403 through the firewall/);
  });

  test('when the witness fails without an alert', async () => {
    const folder = copyOfBundled();
    const file = join(folder, 'defence.yaml');
    writeFileSync(file, readFileSync(file, 'utf8').replace('Access denied', 'never logged'));
    expect(await reasonFor('kiosk', folder)).toMatch(/^witness-blocked: .* logged no alert/);
  });

  test('when the witness fails in detection-only mode too', async () => {
    expect(await reasonFor('kiosk', withRule('SecRuleEngine On'))).toMatch(/^witness: /);
  });
});

describe('a defence folder', () => {
  test.each(['modsecurity', 'coraza', 'naxsi'])('%s is read, and uses its port, upstream and mode', async (name) => {
    const text = JSON.stringify(await readDefence(bundled(name)));
    for (const variable of ['{{PORT}}', '{{UPSTREAM}}', '{{MODE}}']) expect(text).toContain(variable);
  });

  test('without its image says how to make it', async () => {
    const folder = copyOfBundled();
    writeFiles(folder, { 'compose.yaml': { services: { wall: { image: 'never/added' } } } });
    await expect(certified('kiosk', folder)).rejects.toThrow(/needs the image "never\/added".*image build modsecurity/);
  });

  test.each([
    ['a key that would weaken the seal', { wall: { image: 'a', privileged: true } }, /services\.wall\.privileged/],
    ['a second service', { wall: { image: 'a' }, moat: { image: 'a' } }, /one Compose service/],
    ['a large mounted file', { wall: { image: 'a', volumes: ['./large:/large'] } }, /text file of up to 64 KiB/],
  ])('is refused for %s', async (_, services, message) => {
    const folder = copyOfBundled();
    writeFiles(folder, { 'compose.yaml': { services }, large: 'x'.repeat(70_000) });
    await expect(readDefence(folder)).rejects.toThrow(message);
  });
});
