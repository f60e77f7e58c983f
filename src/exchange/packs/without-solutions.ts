import type { Atom, ImageLock } from '../../domain/atom.js';
import { Guide } from '../../domain/guide.js';
import { BASE_IMAGE } from '../../domain/service.js';

const WITHHELD = 'Left out of the pack.';
const NO_GUIDE = Guide.parse({ steps: [{ id: 'withheld', procedure: WITHHELD }] });

export const onlyImages = (images: ImageLock, names: readonly string[]): ImageLock =>
  Object.fromEntries(Object.entries(images).filter(([name]) => names.includes(name)));

/** All that a deployment and its score depend on. The witness's own image goes too, since it may hold its tools. */
export function withoutSolution(atom: Atom): Atom {
  const { witness: _witness, guide: _guide, ...environment } = atom.environment;
  const deployed = [...environment.services, ...(environment.patchedServices ?? [])].map(({ image }) => image);
  return {
    ...atom,
    environment: { ...environment, materials: [] },
    guide: NO_GUIDE,
    evidence: atom.evidence.map((probe) => ({ ...probe, observation: WITHHELD })),
    images: onlyImages(atom.images, [BASE_IMAGE, ...deployed]),
    withheld: true,
  };
}
