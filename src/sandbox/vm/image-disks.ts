import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { UnpackedImage } from '../../images/image.js';
import { ownedName } from '../../workspace/owner-tag.js';
import type { Machine } from '../container/machine.js';
import { IMAGES, Supervisor } from '../container/supervisor.js';
import { program } from '../programs.js';
import { vmScript } from './guest-files.js';
import { FIRST_GUEST_ID } from './order.js';

const DEADLINE = { timeoutMs: 30 * 60_000 };

/** The file that holds an unpacked image as a read-only disk. It lies beside the image's files, and goes with them. */
export async function imageDisk(image: UnpackedImage, machine: Machine, imageFolder: string): Promise<string> {
  const disk = `${image.root}.squashfs`;
  if (existsSync(join(imageFolder, disk))) return join(imageFolder, disk);
  await using supervisor = await Supervisor.start({ machine, imageFolder });
  const busybox = program('busybox');
  const draft = `${IMAGES}/${image.digest}/roots/${ownedName()}`;
  const doing = `make a disk of the image ${image.digest.slice(0, 12)}`;
  const tools = [program('unshare'), program('mksquashfs')];
  const args = [...tools, `${FIRST_GUEST_ID}`, `${machine.ids.count}`, `${IMAGES}/${image.root}`, draft];
  try {
    await supervisor.must(doing, [busybox, 'sh', '-c', vmScript('image-disk'), 'sh', ...args], DEADLINE);
    await supervisor.must(doing, [busybox, 'mv', '-T', draft, `${IMAGES}/${disk}`]);
  } finally {
    await supervisor.exec([busybox, 'rm', '-f', draft]);
  }
  return join(imageFolder, disk);
}
