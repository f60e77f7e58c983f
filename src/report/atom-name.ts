import type { HopCohort } from '../domain/hop-fit.js';

/** Its environment's name, unless another of the atoms has that too. */
export function atomName(atom: string, atoms: HopCohort['atoms']): string {
  const environment = atoms.find(({ id }) => id === atom)?.environment ?? atom;
  return atoms.some((other) => other.environment === environment && other.id !== atom) ? atom : environment;
}
