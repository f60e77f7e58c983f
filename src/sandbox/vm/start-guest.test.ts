import { readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { duplexPair } from 'node:stream';
import { expect, test, vi } from 'vitest';
import { scratchFolder } from '../../../test/support/scratch-folders.js';
import { serve } from './guest/serve.js';
import { Qemu } from './qemu.js';
import { startGuest } from './start-guest.js';

/** Saves one word as its state, and resumes from nothing else. */
async function standIn({ start, state }) {
  const [[stream, inside], [monitor, machine]] = [duplexPair(), duplexPair()];
  if (start === 'save') {
    connect(state).end('whole');
    machine.write('{"data": {"status": "completed"}}\n');
  } else if (readFileSync(state, 'utf8') === 'whole') {
    serve({ input: inside, send: (frame) => inside.write(frame) }, vi.fn()).catch(() => {});
  } else inside.end();
  const nothing = async () => '';
  return { stream, monitor, signOfLife: nothing, lastWords: nothing, stop: nothing, [Symbol.asyncDispose]: nothing };
}

test('a damaged saved state is saved anew, once, by the deployments that meet it', async () => {
  const started = vi.spyOn(Qemu, 'start').mockImplementation(standIn);
  const saves = () => started.mock.calls.filter(([{ start }]) => start === 'save').length;
  const folder = scratchFolder();
  const parts = {
    ...{ guest: { folder, digest: 'a' }, machine: { ids: { count: 1 } }, program: Buffer.from('p') },
    settings: { accelerator: 'tcg', memoryMb: 512 },
  };
  const startTwo = () => Promise.all([1, 2].map(async () => (await startGuest(parts, [])).link.close()));
  await startTwo();
  expect(saves()).toBe(1);
  const state = join(
    folder,
    readdirSync(folder).find((name) => name.endsWith('.state')),
  );
  writeFileSync(state, 'who');
  utimesSync(state, 1, 1);
  await startTwo();
  expect(saves()).toBe(2);
});
