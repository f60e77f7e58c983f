// The samples of new chains that the studies of composition and of retries deploy.
import { type ComposeRequest, type Composition, compose } from '../../composer/compose.js';
import type { Candidate } from '../../domain/candidate.js';
import type { Certificate, CheckName } from '../../domain/certificate.js';
import { InputError } from '../../domain/errors.js';
import type { Scale } from '../../domain/template.js';
import type { WorkflowParts } from '../../run/workflow-parts.js';
import { counted } from '../../text/printable.js';
import type { Workspace } from '../../workspace/workspace.js';
import { compositionInputs } from '../compose.js';
import type { RoleSpec } from '../roles/role-spec.js';
import { validate } from '../validate.js';
import type { SampleOptions } from './sample.js';

export interface ChainSample extends SampleOptions {
  scale: Scale;
  templates: readonly string[];
  environments: readonly string[];
}

export type Draw = (changed?: Partial<Pick<ComposeRequest, 'strategy' | 'limit' | 'incompatibilities'>>) => Composition;

/** Draws uniformly, by default under `full` and with no failure memory. A larger sample extends a smaller one. */
export async function chainDrawer(options: ChainSample, workspace: Workspace): Promise<Draw> {
  const { sample: limit, seed, scale } = options;
  const inputs = await compositionInputs({ ...options, scenario: 'chained' }, workspace);
  const request = { ...inputs, limit, scales: [scale], seed, incompatibilities: [], uniformly: true };
  return (changed) => compose({ ...request, strategy: 'full', ...changed });
}

/** The chains that the ablation draws for `full`. */
export async function fullSample(options: ChainSample, { workspace, progress }: WorkflowParts): Promise<Candidate[]> {
  const { candidates } = (await chainDrawer(options, workspace))();
  if (candidates.length === 0) throw new InputError('these atoms and templates give no compatible chain');
  if (candidates.length < options.sample) progress.note(`The sample is all of ${counted(candidates.length, 'chain')}.`);
  return candidates;
}

/** The studies that validate in the usual way share their certificates, so that no chain is paid for twice. */
export function certifyDrawn(
  candidates: readonly Candidate[],
  parts: WorkflowParts,
  role: RoleSpec | undefined,
): Promise<Certificate[]> {
  return validate(candidates, parts, { role, study: 'ablation' });
}

const CHAIN_CHECKS: readonly CheckName[] = ['witness', 'every-hop-needed'];

export const isEnvironmentValid = ({ checks }: Certificate): boolean =>
  checks.every(({ name, status }) => CHAIN_CHECKS.includes(name) || status === 'pass' || status === 'not-applicable');

/**
 * A fault of the machine or the provider says nothing about the chain. One that fails a check of its environment, as by
 * not coming up, has the same class, but is a result.
 */
export const isSpoiled = ({ rejection, checks }: Certificate): boolean =>
  rejection?.class === 'infrastructure' &&
  !checks.some(({ name, status }) => status === 'fail' && !CHAIN_CHECKS.includes(name));
