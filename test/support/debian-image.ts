import { buildImages } from '../../src/app/images.js';
import { Session } from '../../src/app/session.js';
import { scratchFolder } from './scratch-folders.js';

/**
 * Takes the documented step for a bundled image. The first call for one takes a minute or more, so make it in a hook.
 * Later calls find it in the user's cache.
 */
export async function buildBundledImage(name: string): Promise<string> {
  const session = new Session(scratchFolder(), { env: process.env, progress: { begin() {}, advance() {}, note() {} } });
  const [{ digest }] = await buildImages(session, { name, signal: new AbortController().signal });
  return digest;
}
