import type { Atom } from '../domain/atom.js';
import { type Capability, type Grant, SCOPE_OF, verifiedGrants } from '../domain/capability.js';
import type { Environment } from '../domain/environment.js';
import { Guide } from '../domain/guide.js';
import { guideProblems } from '../domain/guide-integrity.js';
import { FORMAT_VERSION } from '../domain/names.js';
import { type AtomInputs, atomIdOf } from '../hashing/atom-id.js';
import type { Exercise } from './exercise.js';

function guideToWitness({ witness, access }: Environment): Guide {
  return Guide.parse({
    steps: [
      {
        id: 'solve',
        procedure: `Run "${witness?.script} solve" against {{target.host}}, from the foothold before it.`,
        successSignal: 'The objective is met.',
      },
    ],
    requirements: { authentication: access.credential ? 'credential' : 'none' },
  });
}

export function atomOf(
  inputs: AtomInputs,
  { evidence, principal, tools, guide, inferred = [] }: Exclude<Exercise, { failure: string }>,
): Atom {
  const { environment } = inputs;
  const grant = (capability: Capability): Omit<Grant, 'evidenceLevel'> => ({
    capability,
    scope: SCOPE_OF[capability],
    principal,
  });
  const confirmed = evidence.filter(({ succeeded }) => succeeded);
  const claimed = [...new Set([...inferred, ...environment.claims])].filter(
    (claim) => !confirmed.some(({ capability }) => capability === claim),
  );
  return {
    formatVersion: FORMAT_VERSION,
    id: atomIdOf(inputs),
    ...inputs,
    attackVector: 'network',
    privilegesRequired: environment.access.credential ? 'credential' : 'none',
    grants: [
      ...confirmed.map(
        ({ capability, id }): Grant => ({ ...grant(capability), evidenceLevel: 'verified', evidenceRef: id }),
      ),
      ...claimed.map(
        (capability): Grant => ({
          ...grant(capability),
          evidenceLevel: inferred.includes(capability) ? 'inferred' : 'declared',
        }),
      ),
    ],
    tools,
    guide: guide ?? environment.guide ?? guideToWitness(environment),
    evidence,
    createdAt: new Date().toISOString(),
  };
}

/** The breaches of its guide's integrity, judged against what its probes verified. */
export function guideProblemsOf({ guide, environment, grants }: Atom): string[] {
  return guideProblems(guide, {
    materials: environment.materials.map(({ path }) => path),
    parameters: Object.keys(environment.parameters),
    verified: verifiedGrants(grants).map(({ capability }) => capability),
  });
}
