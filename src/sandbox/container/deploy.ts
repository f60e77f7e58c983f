import { present } from '../../domain/errors.js';
import type { Layout } from '../../domain/layout.js';
import type { UnpackedImage } from '../../images/image.js';
import type { ImageCache } from '../../images/image-cache.js';
import type { Deployment, Sources } from '../contract.js';
import { boot } from './boot.js';
import { checkLayout } from './check-layout.js';
import { deploymentOf } from './deployment.js';
import type { Machine } from './machine.js';
import { listenForNames, serveNames } from './network/dns-server.js';
import type { GatewaySocket } from './network/gateway-socket.js';
import type { Supervisor } from './supervisor.js';
import type { Match } from './text-search.js';

/** By name. */
export type UnpackedImages = Record<string, UnpackedImage>;

/** Checks a layout, and has its images ready. */
export async function imagesFor(layout: Layout, { images }: Sources, cache: ImageCache): Promise<UnpackedImages> {
  checkLayout(layout);
  const unpacked: [string, UnpackedImage][] = [];
  for (const name of new Set(layout.hosts.map((host) => host.container.image)))
    unpacked.push([name, await cache.unpacked(present(images[name], `the digest of ${name}`))]);
  return Object.fromEntries(unpacked);
}

/** A sealed namespace that holds no range yet, on the kernel that runs this process. */
export interface Ground {
  machine: Machine;
  supervisor: Supervisor;
  listener?: GatewaySocket;
  imageMatches: Map<string, Match[]>;
}

/** The namespace ends with the deployment, or with a failure to deploy. */
export async function deployOn(
  { machine, supervisor, listener: given, imageMatches }: Ground,
  { layout, images, contents }: { layout: Layout; images: UnpackedImages; contents: Sources['contents'] },
): Promise<Deployment> {
  const imageOf = ({ container }: Layout['hosts'][number]): UnpackedImage =>
    present(images[container.image], 'an image');
  try {
    const [listener, hosts] = await Promise.all([
      given ?? listenForNames(supervisor),
      boot(supervisor, { layout, imageOf, contents, machine }),
    ]);
    return deploymentOf(supervisor, { layout, hosts, imageMatches, dns: serveNames(listener, layout) });
  } catch (error) {
    await supervisor.stop();
    throw error;
  }
}
