import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { UnpackedImage } from '../../images/image.js';
import type { Unpacker } from '../../images/image-tools.js';
import { LAYOUT_TAG } from '../../images/oci-layout.js';
import { isAbandoned, ownedName } from '../../workspace/owner-tag.js';
import { program } from '../programs.js';
import type { Machine } from './machine.js';
import { IMAGES, Supervisor } from './supervisor.js';

const DEADLINE = { timeoutMs: 30 * 60_000 };

export const unpackerOn = (machine: Machine): Unpacker => ({
  name: `${machine.ids.uid}-${machine.ids.gid}-${machine.ids.count}`,
  unpack: (image, imageFolder) => unpackImage(image, machine, imageFolder),
  discard: (imageFolder, only) => discardUnpacked(machine, imageFolder, only),
});

/** Unpacks inside a namespace, so that files get the range's ids and an image can leave no real device node. */
async function unpackImage(image: UnpackedImage, machine: Machine, imageFolder: string): Promise<void> {
  await using supervisor = await Supervisor.start({ machine, imageFolder });
  const busybox = program('busybox');
  const source = `${IMAGES}/${image.digest}`;
  const draft = `${source}/roots/${ownedName()}`;
  const doing = `unpack the image ${image.digest.slice(0, 12)}`;
  const isSingleId = machine.ids.count === 1;
  const abandoned = (await readdir(join(imageFolder, image.digest, 'roots')))
    .filter(isAbandoned)
    .map((name) => `${source}/roots/${name}`);

  try {
    if (image.form === 'tar') {
      await supervisor.must(doing, [busybox, 'mkdir', draft]);
      await supervisor.must(
        doing,
        [busybox, 'tar', isSingleId ? '-xof' : '-xf', `${source}/rootfs.tar`, '-C', draft],
        DEADLINE,
      );
    } else {
      const asOneUser = isSingleId ? ['--rootless'] : [];
      await supervisor.must(
        doing,
        [program('umoci'), 'raw', 'unpack', ...asOneUser, '--image', `${source}/layout:${LAYOUT_TAG}`, draft],
        DEADLINE,
      );
    }
    // Another command may have finished the same work meanwhile.
    await supervisor.must(doing, [busybox, 'mv', '-T', draft, `${IMAGES}/${image.root}`]).catch((error: unknown) => {
      if (!existsSync(join(imageFolder, image.root))) throw error;
    });
  } finally {
    await supervisor.exec([busybox, 'rm', '-rf', draft, ...abandoned], DEADLINE);
  }
}

async function discardUnpacked(machine: Machine, imageFolder: string, only = '*'): Promise<void> {
  await using supervisor = await Supervisor.start({ machine, imageFolder });
  // Files of another id map stay. The caller's own removal either takes them or names them.
  await supervisor.exec(
    [program('busybox'), 'sh', '-c', `"$0" rm -rf ${IMAGES}/${only}/roots/*`, program('busybox')],
    DEADLINE,
  );
}
