import { closeSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../test/support/scratch-folders.js';
import { sha256 } from '../../hashing/content-id.js';
import { findGuest, guestFolder, openGuestFile } from './guest-files.js';
import { vmIsolation } from './isolation.js';

function cacheWithGuest() {
  const cache = scratchFolder();
  const at = (name) => join(guestFolder(cache), name);
  mkdirSync(at(''), { recursive: true });
  const manifest = JSON.stringify({ digest: sha256('abc') });
  for (const [name, text] of Object.entries({ kernel: 'a', initrd: 'b', 'root.squashfs': 'c', 'guest.json': manifest }))
    writeFileSync(at(name), text);
  return { cache, at };
}

test.each([
  ['a changed byte', (at) => writeFileSync(at('root.squashfs'), 'd')],
  ['a missing file', (at) => rmSync(at('kernel'))],
  ['half a manifest', (at) => writeFileSync(at('guest.json'), '{"dig')],
])('a guest with %s is refused before anything is deployed', async (_, damage) => {
  const { cache, at } = cacheWithGuest();
  expect(await findGuest(cache)).toMatchObject({ digest: sha256('abc') });
  damage(at);
  await expect(vmIsolation({ RANGEFACTORY_VM_ACCEL: 'tcg' }).open(cache)).rejects.toThrow(
    'do not match their digest. Run "rangefactory vm prepare"',
  );
});

test('a file that takes the place of a checked one is not run under its digest', async () => {
  const { cache, at } = cacheWithGuest();
  const guest = await findGuest(cache);
  closeSync(openGuestFile(guest, 'kernel'));
  writeFileSync(at('newer'), 'z');
  renameSync(at('newer'), at('kernel'));
  rmSync(at('initrd'));
  for (const name of ['kernel', 'initrd']) expect(() => openGuestFile(guest, name)).toThrow('has changed');
});
