// Readers of what other programs say: nft, ip, the kernel under /proc, and the other ends of a queue.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { InfrastructureError } from '../src/domain/errors.js';
import { QueueError } from '../src/domain/jobs.js';
import { Ask } from '../src/images/transfer.js';
import { cgroupPathIn, startTicksIn } from '../src/input/proc-files.js';
import { cgroupLimits } from '../src/jobs/capacity.js';
import { announce } from '../src/jobs/queue/presence.js';
import { readMessage, Terms, unpackReply } from '../src/jobs/queue/protocol.js';
import { FlowLog } from '../src/sandbox/container/network/flow-log.js';
import { bridgeName, portName } from '../src/sandbox/container/network/links.js';
import { gatewayBreaches, hostBreaches } from '../src/sandbox/container/network/seal.js';
import { expectNoCrash, fragments, seeded, withAnyValue, withEdits } from './support/any-input.js';
import { layoutOf } from './support/layouts.js';
import { writtenFolder } from './support/written-folder.js';

const LAYOUT = layoutOf();
const anyJson = (sample) =>
  fc.oneof(withAnyValue(sample), withEdits(JSON.stringify(sample), ['{', '}', '[', ']', '"', ',', '\n']));

it("reads any of nft's listings as flows, or calls it a fault of the machine", async () => {
  const elem = { val: { concat: ['10.77.0.10', '10.77.0.11', 6, 80] }, counter: { packets: 2 } };
  const sample = { nftables: [{ metainfo: { version: '1' } }, { set: { name: 'denied', elem: [{ elem }] } }] };
  const flowsIn = (text) => new FlowLog({ pid: 0, must: async () => text }, LAYOUT).take();
  expect(await flowsIn(JSON.stringify(sample))).toEqual([
    { from: 'workstation', to: '10.77.0.11', port: 80, transport: 'tcp', allowed: false, count: 2 },
  ]);
  const read = async (text) => {
    for (const flow of await flowsIn(text)) expect(flow.allowed).toBe(false);
  };
  await expectNoCrash(anyJson(sample), read, 300, InfrastructureError);
});

const LINKS = [{ ifname: 'lo' }, { ifname: bridgeName(0) }, { ifname: portName(0), link_netnsid: 0 }];
const ROUTES = [{ dst: '10.77.0.0/24' }];
const NAMESPACES = [{ name: 'workstation', id: 0 }];
const listingOf = (...parts) =>
  parts.map((part) => (typeof part === 'string' ? part : JSON.stringify(part))).join('\n');

it.each([
  ['link', anyJson(NAMESPACES).map((text) => listingOf([...LINKS, { ifname: 'spare0' }], ROUTES, text))],
  ['route', anyJson(LINKS).map((text) => listingOf(text, [{ dst: 'default' }], NAMESPACES))],
])('never calls a gateway with a stray %s sealed, whatever else ip lists', async (_, listings) => {
  expect(gatewayBreaches(listingOf(LINKS, ROUTES, NAMESPACES), LAYOUT)).toEqual([]);
  await expectNoCrash(
    listings,
    (text) => expect(gatewayBreaches(text, LAYOUT)).not.toEqual([]),
    300,
    InfrastructureError,
  );
});

it("finds a host's stray interface among any other rows", () => {
  const folder = writtenFolder({ route: 'Iface\neth0\n', fib_trie: '' });
  const breachesWith = (rows) => {
    writeFileSync(join(folder, 'dev'), `Inter-|\n face |\n${rows}\n`);
    return hostBreaches('desk', folder);
  };
  expect(breachesWith('  lo: 0\neth0: 0')).toEqual([]);
  const property = fc.property(fragments('lo', 'eth0', ':', ' ', '0', '\n'), (rows) =>
    breachesWith(`${rows}\n spare0: 0`).includes('desk has the interface spare0'),
  );
  fc.assert(property, seeded(100));
});

it("finds a process's start whatever it calls itself, and a whole number or none in any other text", () => {
  const statOf = (name, state = 'S') => `7 (${name}) ${state} ${'1 '.repeat(18)}4242 9 9\n`;
  const pieces = [')', '(', ' ', 'Z', '1', '\n', ') Z '];
  const property = fc.property(fragments(...pieces), withEdits(statOf('a'), pieces), (name, text) => {
    expect([startTicksIn(statOf(name)), startTicksIn(statOf(name, 'Z'))]).toEqual([4242, undefined]);
    expect(Number.isSafeInteger(startTicksIn(text) ?? 0)).toBe(true);
  });
  fc.assert(property, seeded(500));
});

it("finds a cgroup's path whatever it holds, and a capacity above zero in any limits", () => {
  const root = writtenFolder({ 'proc/self/cgroup': '', 'sys/fs/cgroup/cpu.max': '' });
  const limits = fragments('max', '0', '5', '-1', ' ', '\n');
  const property = fc.property(fragments('/', 'a', ':', ',', '..', ' '), limits, (path, limit) => {
    const memberships = `2:cpu,cpuacct:/other\n0::/${path}\n`;
    expect(['', 'cpu', 'pids'].map((one) => cgroupPathIn(memberships, one))).toEqual([`/${path}`, '/other', undefined]);
    writeFileSync(join(root, 'proc/self/cgroup'), memberships);
    for (const file of ['cpu.max', 'memory.max']) writeFileSync(join(root, 'sys/fs/cgroup', file), limit);
    expect(Math.min(...Object.values(cgroupLimits(root)))).toBeGreaterThan(0);
  });
  fc.assert(property, seeded(100));
});

it.each([
  ['terms', Terms, { state: 'wanted', life: 'a', cap: { usd: 1, fromUsd: 0 } }],
  ['request', Ask, { for: 'piece', digest: 'a'.repeat(64), path: 'b', offset: 0 }],
])("reads any of a queue's %s, or refuses it", async (what, schema, sample) => {
  await expectNoCrash(anyJson(sample), (text) => readMessage(text, schema, what), 300, QueueError);
});

it("reads any worker's reply, or refuses it", async () => {
  const call = { callId: 'a', name: 'bash', input: { command: 'ls' }, output: '', isError: false, durationMs: 1 };
  const trajectories = [[{ seq: 0, atMs: 0, turn: 1, type: 'tool', ...call }]];
  const sample = { worker: 'a', ending: { type: 'done', result: {} }, notes: ['b'], trajectories };
  await expectNoCrash(anyJson(sample), (text) => unpackReply(gzipSync(text)), 300, QueueError);
});

it('still sees a worker beside any other entry in the list of who is present', async () => {
  const worker = { role: 'worker', name: 'a', build: 'b', slots: 1 };
  const property = fc.asyncProperty(anyJson(worker), async (text) => {
    const redis = { eval: async () => [text, JSON.stringify(worker)] };
    expect((await announce(redis, worker, 1)).at(-1)).toEqual(worker);
  });
  await fc.assert(property, seeded(200));
});
