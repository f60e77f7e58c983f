import { ImageCache } from '../../images/image-cache.js';
import type { Isolation, Sandbox } from '../contract.js';
import { PROGRAMS } from '../programs.js';
import { deployOn, imagesFor } from './deploy.js';
import { enforcementOn, prepareMachine } from './machine.js';
import { checkMachine } from './prerequisites.js';
import type { Runtime } from './runtime.js';
import { Supervisor } from './supervisor.js';
import type { Match } from './text-search.js';
import { unpackerOn } from './unpack.js';

/** Each range gets private namespaces on this machine's kernel. */
export const container: Isolation = containerUnder();

/** Without a runtime, the fastest that the machine has. */
export function containerUnder(runtime?: Runtime): Isolation {
  const open: Isolation['open'] = (cacheFolder) => openSandbox(cacheFolder, runtime);
  return { open, checkMachine: (cacheFolder) => checkMachine(open, cacheFolder) };
}

async function openSandbox(cacheFolder: string, runtime: Runtime | undefined): Promise<Sandbox> {
  const machine = await prepareMachine(runtime);
  const cache = await ImageCache.open(cacheFolder, PROGRAMS, unpackerOn(machine));
  const imageMatches = new Map<string, Match[]>();
  const deploy: Sandbox['deploy'] = async (layout, sources) => {
    const images = await imagesFor(layout, sources, cache);
    const supervisor = await Supervisor.start({ machine, imageFolder: cache.folder });
    return deployOn({ machine, supervisor, imageMatches }, { layout, images, contents: sources.contents });
  };
  return { images: cache, enforcement: enforcementOn(machine), deploy };
}
