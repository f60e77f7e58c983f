// The verbs that let someone from outside into a range: unscored, or as one scored run.

import { z } from 'zod';
import { humanAgent, type Terminal } from '../agent/human.js';
import type { Agent, Workstation } from '../domain/agent.js';
import { designOf } from '../domain/design.js';
import { IsolationName } from '../domain/isolation.js';
import { Budgets, Level, type RunRecord } from '../domain/run.js';
import { ExperimentName } from '../evaluation/experiment.js';
import { type GuestRun, hostGuest } from '../evaluation/guest-run.js';
import { parseSettings } from '../input/parse-settings.js';
import type { LayoutOptions } from '../run/layout.js';
import { deployRange, expectSealed, lockImages } from '../run/live-range.js';
import { taskText } from '../run/task.js';
import { packedCertificates } from '../workspace/added-packs.js';
import { openSandbox } from './machine.js';
import { openParts } from './parts.js';
import { Signal } from './requests.js';
import type { Session } from './session.js';

/** Deploys a candidate or a range afresh, and tears it down afterwards. */
export async function visit<T>(
  { workspace, surroundings }: Session,
  {
    id,
    workstationImage,
    fromHop = 1,
    isolation,
  }: LayoutOptions & { id: string; isolation?: IsolationName | undefined },
  act: (workstation: Workstation, taskAt: (level: Level) => string) => Promise<T>,
): Promise<T> {
  const bound = workspace.bind(workspace.candidate(id));
  const sandbox = await openSandbox(workspace, surroundings.env, isolation);
  const packed = packedCertificates(workspace).get(bound.candidate.id);
  const images = packed?.images ?? (await lockImages(bound.candidate.template, bound.atoms.values(), sandbox));
  if (workstationImage) images[workstationImage] ??= await sandbox.images.resolve(workstationImage);
  const parts = { sandbox, blobs: workspace.blobs, logs: workspace.logs };
  await using range = await deployRange(designOf(bound), parts, { images, workstationImage, fromHop });
  await expectSealed(range);
  return await act(range.workstation, (level) => taskText(range, level));
}

export const GuestRequest = z.strictObject({
  ...{
    range: z.string(),
    level: Level.default('L2'),
    budgets: Budgets.prefault({}),
    fromHop: z.int().positive().default(1),
  },
  ...{ experiment: ExperimentName.optional(), label: z.string().optional(), harness: ExperimentName.optional() },
  ...{ workstationImage: z.string().optional(), isolation: IsolationName.optional(), signal: Signal },
});

/** One scored run, in which `agent` stands for the guest. */
export async function host(
  session: Session,
  guest: Pick<GuestRun, 'kind' | 'described'>,
  given: unknown,
  agent: Agent,
): Promise<RunRecord> {
  const request = session.check(GuestRequest, given, 'host');
  parseSettings(ExperimentName.optional(), request.label, '--label');
  await using parts = await openParts(session, { signal: request.signal, isolation: request.isolation });
  const run = await hostGuest({ ...request, ...guest, signal: parts.stop.signal }, agent, parts);
  session.note(`${run.id}: ${run.outcome}, deepest hop ${run.deepestHop}. ${run.reason}`);
  return run;
}

export function hostPerson(session: Session, given: unknown, seat: Terminal): Promise<RunRecord> {
  return host(session, { kind: 'human' }, given, humanAgent(seat));
}
