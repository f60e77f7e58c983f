import { z } from 'zod';
import type { Enforcement } from './certificate.js';

/** What stands between a range and the machine. */
// Marked pure, so that the viewer can use this file without zod, whose probe for `eval` its policy forbids.
export const IsolationName = /* @__PURE__ */ z.enum(['container', 'vm']);
export type IsolationName = z.infer<typeof IsolationName>;

/** Of a run, a certificate or a sandbox. */
export function isolationOf({ enforcement }: { enforcement: Enforcement }): IsolationName {
  return enforcement.vm ? 'vm' : 'container';
}

/** How many times longer than their authors allow the services, witnesses and checks of a range may take. */
export const slownessOf = ({ vm }: Enforcement): number => (vm?.accelerator === 'tcg' ? 10 : 1);

/** What is hashed into an id. `container` is left out, so that its ids are those of versions that had no other. */
export const unlessContainer = (isolation: IsolationName | undefined): 'vm' | undefined =>
  isolation === 'vm' ? isolation : undefined;
