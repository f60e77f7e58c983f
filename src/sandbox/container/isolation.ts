import { present } from '../../domain/errors.js';
import type { HostLayout, Layout } from '../../domain/layout.js';
import type { UnpackedImage } from '../../images/image.js';
import { ImageCache } from '../../images/image-cache.js';
import type { Deployment, Isolation, Sandbox, Sources } from '../contract.js';
import { PROGRAMS } from '../programs.js';
import { boot } from './boot.js';
import { checkLayout } from './check-layout.js';
import { deploymentOf } from './deployment.js';
import { enforcementOn, prepareMachine } from './machine.js';
import { serveNames } from './network/dns-server.js';
import { checkMachine } from './prerequisites.js';
import { Supervisor } from './supervisor.js';
import type { Match } from './text-search.js';
import { unpackerOn } from './unpack.js';

/** Each range gets private namespaces on this machine's kernel. */
export const container: Isolation = { open, checkMachine: (cacheFolder) => checkMachine(open, cacheFolder) };

async function open(cacheFolder: string): Promise<Sandbox> {
  const machine = await prepareMachine();
  const cache = await ImageCache.open(cacheFolder, PROGRAMS, unpackerOn(machine));
  const imageMatches = new Map<string, Match[]>();

  const deploy = async (layout: Layout, { images, contents }: Sources): Promise<Deployment> => {
    checkLayout(layout);
    const unpacked = new Map<string, UnpackedImage>();
    for (const name of new Set(layout.hosts.map((host) => host.container.image))) {
      unpacked.set(name, await cache.unpacked(present(images[name], `the digest of ${name}`)));
    }
    const imageOf = (host: HostLayout): UnpackedImage => present(unpacked.get(host.container.image), 'an image');

    const supervisor = await Supervisor.start({ machine, imageFolder: cache.folder });
    try {
      const [dns, hosts] = await Promise.all([
        serveNames(supervisor, layout),
        boot(supervisor, { layout, imageOf, contents, machine }),
      ]);
      return deploymentOf(supervisor, { layout, hosts, imageMatches, dns });
    } catch (error) {
      await supervisor.stop();
      throw error;
    }
  };
  return { images: cache, enforcement: enforcementOn(machine), deploy };
}
