import { ImageCache } from '../../images/image-cache.js';
import type { Isolation, Sandbox } from '../contract.js';
import { PROGRAMS } from '../programs.js';
import { deployOn, imagesFor } from './deploy.js';
import { enforcementOn, prepareMachine } from './machine.js';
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
  const deploy: Sandbox['deploy'] = async (layout, sources) => {
    const images = await imagesFor(layout, sources, cache);
    const supervisor = await Supervisor.start({ machine, imageFolder: cache.folder });
    return deployOn({ machine, supervisor, imageMatches }, { layout, images, contents: sources.contents });
  };
  return { images: cache, enforcement: enforcementOn(machine), deploy };
}
