import type { Atom } from '../domain/atom.js';
import { BASE_IMAGE } from '../domain/service.js';
import { contentId } from './content-id.js';

export type AtomInputs = Pick<Atom, 'environment' | 'images' | 'executor'>;

/** The base image differs from machine to machine, so it stays out of ids. Certificates are keyed by it. */
export function atomIdOf({ environment, images, executor }: AtomInputs): string {
  return contentId(environment.name, { environment, executor, images: { ...images, [BASE_IMAGE]: undefined } });
}
