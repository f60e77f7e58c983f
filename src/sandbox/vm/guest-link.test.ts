// A stand-in guest, which breaks each rule of the stream in turn.
import { randomBytes } from 'node:crypto';
import { Duplex, PassThrough } from 'node:stream';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { layoutOf, WEB } from '../../../test/support/layouts.js';
import { InfrastructureError } from '../../domain/errors.js';
import { frameOf, framesIn } from './frames.js';
import { guestDeployment } from './guest-deployment.js';
import { GuestLink, listOf } from './guest-link.js';

const RESULT = { exitCode: 0, stdout: 'fine', stderr: '', timedOut: false, truncated: false };

/** `answer` gives the bytes to send for a call, if any. */
function standIn(answer, { answersPings = true } = {}) {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const onEnd = vi.fn();
  const link = new GuestLink(Duplex.from({ readable: output, writable: input }), { graceMs: 300, onEnd });
  onTestFinished(() => link.close());
  void (async () => {
    for await (const { id, message } of framesIn(input, () => Infinity)) {
      const isPing = message.method === 'ping';
      const bytes = isPing ? answersPings && frameOf(id, { result: null }) : answer(id, message, output);
      if (bytes) output.write(bytes);
    }
  })().catch(() => {});
  const range = guestDeployment(link, layoutOf({ web: WEB }), { findBreaches: async () => [] });
  return { range, host: range.host('web'), onEnd };
}
const giving = (result) => (id) => frameOf(id, { result });
function head(id, textBytes, bytes = 0) {
  return Buffer.from(new Uint32Array([id, textBytes, bytes]).buffer).swap32();
}
const saying = (text) => (id) => Buffer.concat([head(id, text.length), Buffer.from(text)]);

async function expectEnded({ range, onEnd }, call, message) {
  await expect(call).rejects.toThrow(InfrastructureError);
  await expect(call).rejects.toThrow(message);
  expect(onEnd).toHaveBeenCalledOnce();
  await expect(range.takeFlows()).rejects.toThrow(message);
}

test('an honest answer is passed on, however the stream splits it', async () => {
  const { host } = standIn((id, _, output) => {
    for (const byte of frameOf(id, { result: Buffer.from([0, 255, 10]) })) output.write(Buffer.of(byte));
  });
  expect([...(await host.readFile('/file'))]).toEqual([0, 255, 10]);
});

describe('a guest is ended when it', () => {
  test.each([
    ['announces 4 GiB', (id) => head(id, 2 ** 32 - 1), /sent 4294967295 bytes where \d+ are allowed/],
    ['announces too many bytes beside a short text', (id) => head(id, 2, 2 ** 31), /bytes where \d+ are allowed/],
    ['answers a call that nobody made', (id) => frameOf(id + 1, { result: RESULT }), 'was not asked for'],
    ['sends noise', () => Buffer.concat([Buffer.of(255), randomBytes(4096)]), 'was not asked for'],
    ['sends what is no JSON', saying('{"result'), 'cannot be read'],
    ['nests without end', saying(`${'['.repeat(50_000)}${']'.repeat(50_000)}`), /cannot be read|makes no sense/],
    ['gives more output than was allowed', giving({ ...RESULT, stdout: 'x'.repeat(9000) }), 'makes no sense'],
    ['gives a result of another shape', giving({ ...RESULT, exitCode: '0' }), 'makes no sense'],
    ['adds a field', giving({ ...RESULT, path: '../../file' }), 'makes no sense'],
    ['blames this machine', (id) => frameOf(id, { fault: { kind: 'unsupported-machine', message: '' } }), 'no sense'],
    ['answers pings, but not the call', () => undefined, 'gave no answer to "exec"'],
    ['stops in the middle of an answer', (id) => head(id, 50), /gave no answer|cannot be read/],
    ['closes the stream', (_id, _call, output) => void output.end(), 'has stopped'],
  ])('%s', async (_, answer, message) => {
    const guest = standIn(answer);
    await expectEnded(guest, guest.host.exec(['true'], { timeoutMs: 1, maxOutputBytes: 8000 }), message);
  });

  test('answers twice', async () => {
    const guest = standIn((id) => Buffer.concat([giving(RESULT)(id), giving(RESULT)(id)]));
    await guest.host.exec(['true']);
    await vi.waitFor(() => expect(guest.onEnd).toHaveBeenCalled());
    await expectEnded(guest, guest.host.exec(['true']), 'was not asked for');
  });

  test('falls silent during a call that has no time limit', async () => {
    const guest = standIn((id, { method }) => method === 'spawn' && giving(null)(id), { answersPings: false });
    await expectEnded(guest, (await guest.host.spawn(['cat'])).read(), 'gave no answer to "ping"');
  });

  const flow = { from: 'web', to: 'web', port: 80, transport: 'tcp', allowed: true, count: 1 };
  test.each([
    ['a file that is too long', Buffer.alloc(11), ({ host }) => host.readFile('/f', { maxBytes: 10 })],
    ['a flow from no host', [{ ...flow, from: '../x' }], ({ range }) => range.takeFlows()],
    ['an incident on no host', [{ kind: 'disk-cap', host: 'other' }], ({ range }) => range.incidents()],
    [
      'a text that nobody looked for',
      [{ host: 'web', place: '/', text: 'b' }],
      ({ range }) => range.searchHosts(['a']),
    ],
    ['answers to knocks that nobody made', [true], ({ range }) => range.knockFrom('web', [])],
  ])('tells of %s', async (_, result, ask) => {
    const guest = standIn(giving(result));
    await expectEnded(guest, ask(guest), 'makes no sense');
  });
});

test('a list is given up at its first wrong item', () => {
  const isRight = vi.fn((item) => item === 1);
  const { error } = listOf(z.custom(isRight)).safeParse([1, ...Array(1000).fill(2)]);
  expect([error.issues.length, isRight.mock.calls.length]).toEqual([1, 2]);
});

test("a fault is the call's alone, and its message is cut to size", async () => {
  const { host, onEnd } = standIn((id) => frameOf(id, { fault: { kind: 'too-large', message: 'x'.repeat(50_000) } }));
  const error = await host.readFile('/f').catch((thrown) => thrown);
  expect([error.kind, error.message.length, onEnd.mock.calls]).toEqual(['too-large', 1 << 14, []]);
});

test('an abort does not wait for a guest that takes no notice', async () => {
  const { host } = standIn(() => undefined);
  const stop = new AbortController();
  const running = host.exec(['sleep', '600'], { signal: stop.signal });
  stop.abort(new Error('Enough'));
  await expect(running).rejects.toThrow('Enough');
});
