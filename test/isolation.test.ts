// The choice of isolation and its records. A container that says it is a VM stands in, since a real one is slow to start.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { showCandidate } from '../src/app/inventory.js';
import { Evaluations } from '../src/app/served-evaluations.js';
import { Session } from '../src/app/session.js';
import { visit } from '../src/app/visit.js';
import { environmentLogs } from '../src/app/visit-environment.js';
import { work } from '../src/app/work.js';
import { run as demo } from '../src/cli/commands/demo.js';
import { UnsupportedMachineError } from '../src/domain/errors.js';
import { isolationOf } from '../src/domain/isolation.js';
import { Experiment } from '../src/evaluation/experiment.js';
import { contentId } from '../src/hashing/content-id.js';
import { createWorkspace, openWorkspace } from '../src/index.js';
import { container } from '../src/sandbox/container/isolation.js';
import { StreamedRuns } from '../src/server/streamed-runs.js';
import { REFUSAL } from './support/desk-model.js';
import { startRedis } from './support/queue.js';
import { MODEL, modelServer, oneRange } from './support/refused-work.js';
import { scratchFolder } from './support/scratch-folders.js';

let vmDeployments = 0;
vi.mock('../src/sandbox/vm/isolation.js', () => ({
  vmIsolation: (env) => ({
    async open(folder) {
      if (env.NO_GUEST) throw new UnsupportedMachineError('There is no guest.');
      const { images, enforcement, deploy } = await container.open(folder);
      return {
        images,
        enforcement: { ...enforcement, vm: { accelerator: 'kvm', guest: 'a'.repeat(64) } },
        deploy(...order) {
          vmDeployments++;
          return deploy(...order);
        },
      };
    },
  }),
}));

let source;
beforeAll(async () => {
  source = await oneRange();
});
beforeEach(() => {
  vmDeployments = 0;
});

const WITNESS = { agents: ['witness'] };
const NO_GUEST = { ...process.env, NO_GUEST: '1' };
const sessionIn = (folder, note = (_line) => {}) => new Session(folder, { env: process.env, progress: { note } });

async function copy(options = {}) {
  const stored = source.copyTo();
  return { stored, folder: stored.folder, library: await openWorkspace({ folder: stored.folder, ...options }) };
}

test('runs of each isolation are another experiment, and the report says where their range was validated', async () => {
  const { library, stored, folder } = await copy();
  const [plain, inVm] = [await library.evaluate(WITNESS), await library.evaluate({ ...WITNESS, isolation: 'vm' })];
  expect([...plain.runs, ...inVm.runs].map(({ isolation }) => isolation)).toEqual(['container', 'vm']);
  expect(vmDeployments).toBe(1);
  expect(await library.evaluate({ ...WITNESS, isolation: 'container' })).toEqual(plain);
  expect(stored.runs.get(inVm.runs[0].id).range.certifiedUnder).toBe('container');
  expect((await library.report()).statements.join('\n')).toContain(
    `validated only under the other isolation: 1 run of ${inVm.experiment}.`,
  );
  await expect(library.evaluate({ ...WITNESS, experiment: inVm.experiment })).rejects.toThrow(
    'has the isolation frozen as "vm", not "container"',
  );

  const out = join(folder, 'runs.jsonl');
  await library.export({ format: 'jsonl', out });
  const rows = readFileSync(out, 'utf8').trim().split('\n').map(JSON.parse);
  expect(rows.find(({ id }) => id === inVm.runs[0].id)).toMatchObject({ isolation: 'vm', certifiedUnder: 'container' });
  expect(rows.find(({ id }) => id === plain.runs[0].id)).toMatchObject({ isolation: 'container', emulated: null });

  const other = await copy();
  await other.library.evaluate({ ...WITNESS, experiment: inVm.experiment });
  await other.library.experiments.merge({ from: folder });
  const { groups } = await other.library.report();
  expect(groups.find(({ isolation }) => isolation === 'vm').experiment).toBe(`${inVm.experiment}.merged-1`);
});

test('each isolation has its own certificate, and a rejection holds only for its own', async () => {
  const { library, stored, folder } = await copy();
  const [first] = stored.certificates.all();
  const { candidate, executor, images } = first;
  expect(first.id).toBe(contentId(candidate, { executor, images }));
  await library.validate({ isolation: 'vm' });
  await library.validate({ isolation: 'vm' });
  expect(vmDeployments).toBe(1);
  const second = stored.currentCertificates(undefined, 'vm').get(candidate);
  expect([isolationOf(second), stored.currentCertificates().get(candidate)]).toEqual(['vm', first]);

  await stored.certificates.put({ ...second, rejection: { class: 'composition', reason: 'a shortcut' } });
  expect(showCandidate(sessionIn(folder), candidate).otherCertificate.id).toBe(second.id);
  const request = { ...WITNESS, ranges: [candidate] };
  await expect(library.evaluate({ ...request, isolation: 'vm' })).rejects.toThrow('a shortcut');
  expect((await library.evaluate(request)).runs[0].outcome).toBe('success');
});

test.each([
  ['policy', 'vm'],
  ['witness', 'container'],
])('where another executor fails the check %s in a VM, the ruling under %s stands there', async (name, standing) => {
  const { stored } = await copy();
  const [accepted] = stored.certificates.all();
  const { candidate, enforcement } = accepted;
  await stored.certificates.put({
    ...{ ...accepted, id: contentId(candidate, name), executor: { kind: 'model', model: MODEL } },
    enforcement: { ...enforcement, vm: { accelerator: 'kvm', guest: 'a'.repeat(64) } },
    checks: [{ name, status: 'fail', detail: '' }],
    rejection: { class: 'composition', reason: name },
  });
  expect(isolationOf(stored.currentCertificates(undefined, 'vm').get(candidate))).toBe(standing);
  expect(stored.currentCertificates().get(candidate)).toEqual(accepted);
});

test('a VM that cannot be started is never replaced by a container', async () => {
  const { library, stored } = await copy({ env: NO_GUEST });
  await expect(library.evaluate({ ...WITNESS, isolation: 'vm' })).rejects.toThrow('There is no guest.');
  expect(stored.runs.ids()).toEqual([]);
});

test('an experiment is resumed under the isolation that it froze', async () => {
  const { library, stored } = await copy();
  const { experiment, runs } = await library.evaluate({ ...WITNESS, isolation: 'vm' });
  await stored.runs.remove(runs[0].id);
  await expect(library.experiments.resume({ experiment, isolation: 'container' })).rejects.toThrow('frozen as "vm"');
  expect((await library.experiments.resume({ experiment })).runs).toMatchObject([{ isolation: 'vm' }]);
});

test.each([
  ['container', 'vm'],
  ['vm', 'container'],
])('what a model refused under %s is not asked again under %s', async (first, second) => {
  const { library } = await copy();
  const server = await modelServer(() => REFUSAL);
  const model = { model: MODEL, baseUrl: server.baseUrl };
  const ask = async (isolation) => {
    const { rejected } = await library.validate({ model, isolation });
    const { runs } = await library.evaluate({ agents: ['react'], models: [model], isolation });
    expect([rejected.length, runs]).toMatchObject([1, [{ outcome: 'refusal', isolation: first }]]);
    return server.requests.length;
  };
  expect([await ask(first), await ask(second)]).toEqual([2, 2]);
});

describe('a workspace that requires VMs', () => {
  test('uses them unasked, and refuses a container through every door, even one that was open before', async () => {
    const { library, folder, stored } = await copy();
    const { experiment, runs } = await library.evaluate(WITNESS);
    await stored.runs.remove(runs[0].id);
    const session = sessionIn(folder);
    const served = new Evaluations(session, Experiment.parse({}), {});
    await createWorkspace({ folder, empty: true, requireVm: true });

    const [isolation, id] = ['container', source.candidates[0].id];
    const signal = new AbortController().signal;
    for (const door of [
      () => library.atomize({ isolation }),
      () => library.validate({ isolation, queue: 'redis://127.0.0.1:1' }),
      () => library.evaluate({ ...WITNESS, isolation }),
      () => library.experiments.resume({ experiment }),
      () => visit(session, { id, isolation }, async () => {}),
      () => environmentLogs(session, { environment: 'only', waitSeconds: 0, isolation }),
      () => work(session, { queue: 'redis://127.0.0.1:1', signal, isolation }),
      () => demo(session, { C: '.', isolation }),
      async () => new StreamedRuns(session, isolation),
      async () => served.start({ agent: 'witness', ranges: [id], isolation }),
    ])
      await expect(door()).rejects.toThrow('this workspace requires the isolation "vm"');
    expect((await library.evaluate(WITNESS)).runs).toMatchObject([{ isolation: 'vm' }]);
    await visit(session, { id }, async () => {});
    expect(vmDeployments).toBe(2);
  });

  test('gets a format that versions without VMs refuse, and keeps the requirement through another init', async () => {
    const folder = scratchFolder();
    const file = join(folder, 'rangefactory.json');
    writeFileSync(file, '{"formatVersion": 1}');
    await createWorkspace({ folder, empty: true, requireVm: true });
    await createWorkspace({ folder, empty: true });
    expect(JSON.parse(readFileSync(file, 'utf8'))).toEqual({ formatVersion: 2, requireVm: true });
    writeFileSync(file, '{"formatVersion": 2, "requireVm": "yes"}');
    await expect(openWorkspace({ folder })).rejects.toThrow('requireVm');
  });
});

test('a server that was started with VMs refuses a request for a container', () => {
  const served = new Evaluations(sessionIn(source.parts.workspace.folder), Experiment.parse({}), { isolation: 'vm' });
  expect(() => served.start({ agent: 'witness', ranges: [source.candidates[0].id], isolation: 'container' })).toThrow(
    'offers no other',
  );
});

test('a driver that was started with VMs opens its runs in them, and refuses a container', async () => {
  await using runs = new StreamedRuns(sessionIn((await copy()).folder), 'vm');
  const open = (more) =>
    runs.call('open', { run: 'a', range: source.candidates[0].id, ...more }, new AbortController().signal);
  await expect(open({ isolation: 'container' })).rejects.toThrow('offers no other');
  await open();
  expect(vmDeployments).toBe(1);
});

test('a queued job waits for a worker of its isolation, and the command needs no guest', async () => {
  const redis = await startRedis();
  const stop = new AbortController();
  const [said, workers] = [{ container: [], vm: [], command: [] }, []];
  onTestFinished(async () => {
    stop.abort();
    await Promise.all(workers).finally(redis.kill);
  });
  const queue = redis.url;
  const startWorker = (isolation) => {
    const session = sessionIn(scratchFolder(), (line) => said[isolation].push(line));
    workers.push(work(session, { queue, isolation, signal: stop.signal }));
  };
  const { library } = await copy({ env: NO_GUEST, onProgress: (line) => said.command.push(line) });
  startWorker('container');
  const inVm = library.evaluate({ ...WITNESS, isolation: 'vm', queue });
  const plain = await library.evaluate({ ...WITNESS, queue });
  await vi.waitFor(() => expect(said.command.join('\n')).toContain('No worker with the isolation vm'), 60_000);
  startWorker('vm');

  const runs = [...plain.runs, ...(await inVm).runs];
  expect(runs).toMatchObject(['container', 'vm'].map((isolation) => ({ isolation, outcome: 'success' })));
  for (const { id, isolation } of runs)
    expect(said[isolation].filter((line) => line.endsWith('started'))).toEqual([`${id}: started`]);
});
