import { z } from 'zod';
import { InputError, present, UnsupportedMachineError } from '../../domain/errors.js';
import type { Layout } from '../../domain/layout.js';
import { ImageCache } from '../../images/image-cache.js';
import { imagesFor } from '../container/deploy.js';
import { enforcementOn, prepareMachine } from '../container/machine.js';
import { Supervisor } from '../container/supervisor.js';
import { type Match, searchImages } from '../container/text-search.js';
import { unpackerOn } from '../container/unpack.js';
import type { Deployment, Isolation, Sandbox, Sources } from '../contract.js';
import { PROGRAMS, program } from '../programs.js';
import { guestDeployment, LONG_WORK_MS } from './guest-deployment.js';
import { assembleGuest, expectGuestArchitecture, findGuest } from './guest-files.js';
import { guestProgram } from './guest-program.js';
import { imageDisk } from './image-disks.js';
import type { Order } from './order.js';
import { checkVmMachine } from './prerequisites.js';
import { MAX_IMAGES } from './qemu-arguments.js';
import { type Variables, vmSettings } from './settings.js';
import { type GuestParts, startGuest, tryBoot } from './start-guest.js';

/** `RANGEFACTORY_VM_CACHE` lets several caches of images share one guest. */
const guestCache = (env: Variables, cacheFolder: string): string => env.RANGEFACTORY_VM_CACHE || cacheFolder;

/** Each range gets a VM of its own, with the sealed namespaces of `container` inside it. */
export function vmIsolation(env: Variables): Isolation {
  const open = (cacheFolder: string): Promise<Sandbox> => openVm(env, cacheFolder);
  return {
    open,
    checkMachine: (cacheFolder) =>
      checkVmMachine(env, { guestCache: guestCache(env, cacheFolder), open: () => open(cacheFolder) }),
  };
}

async function guestParts(env: Variables, cacheFolder: string): Promise<GuestParts> {
  expectGuestArchitecture();
  const settings = vmSettings(env);
  for (const needed of ['qemu-system-x86_64', 'mksquashfs'] as const) program(needed);
  const guest = await findGuest(guestCache(env, cacheFolder));
  if (typeof guest === 'string') {
    const problem =
      guest === 'absent' ? 'There is no guest for a VM yet' : "The guest's files do not match their digest";
    throw new UnsupportedMachineError(`${problem}. Run "rangefactory vm prepare".`);
  }
  return { settings, guest, machine: await prepareMachine(), program: await guestProgram() };
}

/** Assembles the guest, unless the cache holds it whole, and boots it once. */
export async function prepareGuest(
  env: Variables,
  cacheFolder: string,
  { update, signal, onStart }: { update?: boolean | undefined; signal: AbortSignal; onStart(): void },
): Promise<{ digest: string; isNew: boolean; accelerator: string }> {
  expectGuestArchitecture();
  vmSettings(env);
  program('qemu-system-x86_64');
  const isNew = update === true || typeof (await findGuest(guestCache(env, cacheFolder))) === 'string';
  if (isNew) {
    onStart();
    await assembleGuest(guestCache(env, cacheFolder), signal);
  }
  const parts = await guestParts(env, cacheFolder);
  await tryBoot(parts);
  return { digest: parts.guest.digest, isNew, accelerator: parts.settings.accelerator };
}

async function openVm(env: Variables, cacheFolder: string): Promise<Sandbox> {
  const parts = await guestParts(env, cacheFolder);
  const { machine, guest, settings } = parts;
  const cache = await ImageCache.open(cacheFolder, PROGRAMS, unpackerOn(machine));
  const known = new Map<string, Match[]>();
  const disks = new Map<string, Promise<string>>();

  async function deploy(layout: Layout, sources: Sources): Promise<Deployment> {
    const images = await imagesFor(layout, sources, cache);
    const byRoot = new Map(Object.values(images).map((image) => [image.root, image]));
    if (byRoot.size > MAX_IMAGES)
      throw new InputError(`this range has ${byRoot.size} different images, and a VM takes up to ${MAX_IMAGES}`);
    const files: string[] = [];
    for (const [root, image] of byRoot) {
      const disk = disks.get(root) ?? imageDisk(image, machine, cache.folder);
      disks.set(root, disk);
      files.push(await disk.finally(() => disks.delete(root)));
    }

    const { qemu, link } = await startGuest(parts, files);
    const dispose = (): Promise<void> => {
      link.close();
      return qemu.stop();
    };
    const { contents } = sources;
    const order: Order = {
      layout,
      images,
      contents,
      disks: [...byRoot.keys()],
      nowMs: Date.now(),
    };
    try {
      await link.call({ on: 'guest', method: 'deploy', args: [order] }, { reply: z.null(), workMs: LONG_WORK_MS });
    } catch (error) {
      await dispose();
      throw error;
    }
    return guestDeployment(link, layout, {
      findBreaches: async () => qemu.findBreaches(),
      // Images never change, so they are searched here, where it is quick and each is searched once.
      async searchImages(texts) {
        await using supervisor = await Supervisor.start({ machine, imageFolder: cache.folder });
        const hosts = layout.hosts.map(({ name, container }) => ({
          name,
          image: present(images[container.image], 'an image'),
        }));
        return await searchImages(supervisor, hosts, { texts, known });
      },
      [Symbol.asyncDispose]: dispose,
    });
  }

  const vm = { accelerator: settings.accelerator, guest: guest.digest };
  // The guest's kernel enforces the hosts' caps, whatever this machine can.
  const enforcement = { ...enforcementOn(machine), cgroups: 'v2' as const, unenforcedCaps: [], vm };
  return { images: cache, enforcement, deploy };
}
