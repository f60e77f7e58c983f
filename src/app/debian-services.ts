import { imagesToPull } from '../factory/wanted-images.js';
import { recipeOfImage } from '../images/recipe.js';
import { addDebianServices } from '../workspace/practice.js';
import { buildMissingImages } from './images.js';
import type { Session } from './session.js';

/** Adds the bundled Debian services and their templates, and builds what they name. Returns the services' names. */
export async function prepareDebianServices(session: Session, signal: AbortSignal): Promise<string[]> {
  const { workspace } = session;
  const names = await addDebianServices(workspace);
  const { wanted } = await imagesToPull(workspace, { names: [], environments: [] });
  const bundled = wanted.map(({ name }) => name).filter(recipeOfImage);
  await buildMissingImages(session, bundled, { signal });
  return names;
}
