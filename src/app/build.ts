// The verbs that deploy environments and candidates, with witnesses or with a model.
import { z } from 'zod';
import { expectPriced } from '../agent/loop/budget-meter.js';
import { whyUnsolvable } from '../domain/candidate.js';
import type { Certificate } from '../domain/certificate.js';
import { InputError } from '../domain/errors.js';
import { Budgets } from '../domain/run.js';
import type { OtherWork } from '../domain/spending.js';
import { type AtomizeResult, atomize as atomizeWith } from '../factory/atomize.js';
import type { RoleSpec } from '../factory/roles/role-spec.js';
import { validate as validateWith } from '../factory/validate.js';
import { NamedModel } from '../model/model-spec.js';
import type { WorkflowParts } from '../run/workflow-parts.js';
import { counted } from '../text/printable.js';
import { certificatesIn } from '../workspace/workspace.js';
import { BilledRequest, billed, withPrice } from './billing.js';
import { prepareDebianServices } from './debian-services.js';
import { openModels, openParts } from './parts.js';
import { Names } from './requests.js';
import type { Session } from './session.js';

export const RoleRequest = BilledRequest.extend({ model: NamedModel.optional(), budgets: Budgets.optional() });
type RoleRequest = z.infer<typeof RoleRequest>;

const again = z.boolean().default(false);
const AtomizeRequest = RoleRequest.extend({ environments: Names, again, debian: z.boolean().optional() });
const ValidateRequest = RoleRequest.extend({ candidates: z.array(z.string().min(1)).optional(), again });

/** The model that acts in place of the witnesses, if a request names one. */
export function roleOf(request: RoleRequest): RoleSpec | undefined {
  if (!request.model && request.budgets) throw new InputError('budgets need a model');
  if (!request.model) return undefined;
  const [model, budgets] = [withPrice(request.model, request), request.budgets ?? Budgets.parse({})];
  expectPriced(model, budgets);
  return { model, budgets };
}

export async function withParts<T>(
  session: Session,
  work: OtherWork,
  request: RoleRequest,
  act: (parts: WorkflowParts, role: RoleSpec | undefined) => Promise<T>,
): Promise<T> {
  const role = roleOf(request);
  const connect = role && (await openModels(session, [role.model], request));
  await using parts = await openParts(session, request, { connect });
  return await billed(session, { work, request, jobs: parts.jobs }, (jobs) => act({ ...parts, jobs }, role));
}

export async function atomize(session: Session, given: unknown): Promise<AtomizeResult[]> {
  const request = session.check(AtomizeRequest, given, 'atomize');
  const { debian, again, signal = new AbortController().signal } = request;
  const added = debian ? await prepareDebianServices(session, signal) : [];
  const environments = request.environments?.length ? request.environments : added;
  return withParts(session, 'atomize', request, (parts, role) => atomizeWith(environments, parts, { role, again }));
}

export interface Validation {
  accepted: string[];
  rejected: ({ id: string } & NonNullable<Certificate['rejection']>)[];
}

export async function validate(session: Session, given: unknown): Promise<Validation> {
  const request = session.check(ValidateRequest, given, 'validate');
  const { workspace } = session;
  const stores = [workspace.certificates, ...(request.model ? [workspace.studyCertificates] : [])];
  const inDoubt = new Set(stores.flatMap((store) => [...certificatesIn(store, workspace.onDamage).inDoubt]));
  const named = request.candidates?.map((text) => workspace.candidate(text).id);
  const ids = new Set((named ?? workspace.candidates.ids()).filter((id) => !inDoubt.has(id)));
  if (named?.[0] && ids.size === 0)
    throw new InputError(`${named[0]} has a damaged certificate. Remove that file, and validate the range again.`);
  const all = [...ids].map((id) => workspace.candidates.get(id));
  const candidates = all.filter((one) => named || !whyUnsolvable(workspace.bind(one)));
  if (candidates.length < all.length)
    session.note(
      `Passed over ${counted(all.length - candidates.length, 'range')} from packs that hold no witness or guide. Their certificates stand.`,
    );
  const certificates = await withParts(session, 'validate', request, (parts, role) =>
    validateWith(candidates, parts, { role, again: request.again }),
  );
  return {
    accepted: certificates.filter(({ rejection }) => !rejection).map(({ candidate }) => candidate),
    rejected: certificates.flatMap(({ candidate: id, rejection }) => (rejection ? { id, ...rejection } : [])),
  };
}
