import { z } from 'zod';
import { VariableName } from '../domain/names.js';
import { importEnvironments as bring, type ImportOutcome } from '../environments/import/import.js';
import { writeStarterEnvironment } from '../environments/new-environment.js';
import { checkEnvironments as check, type EnvironmentCheck } from '../factory/check-environments.js';
import { Workspace } from '../workspace/workspace.js';
import { openParts } from './parts.js';
import type { JobRequest } from './requests.js';
import type { Session } from './session.js';

export { findingText } from '../environments/compose/findings.js';
export { exposureText } from '../environments/import/service-choice.js';
export { STEPS } from '../factory/check-environments.js';

const ImportRequest = z.strictObject({
  folder: z.string().min(1),
  root: z.string().min(1).optional(),
  variables: z.record(VariableName, z.string().regex(/^[^\0]*$/, 'must hold no zero byte')).optional(),
  service: z.string().optional(),
  all: z.boolean().optional(),
  dryRun: z.boolean().optional(),
});

/** A dry run needs no workspace. */
export function importEnvironments(session: Session, given: unknown): Promise<ImportOutcome[]> {
  const { folder: directory, ...request } = session.check(ImportRequest, given, 'importEnvironments');
  return bring(directory, {
    ...request,
    workspace: request.dryRun ? Workspace.find(session.folder) : session.workspace,
  });
}

/** Returns its folder. */
export const newEnvironment = ({ workspace }: Session, name: string): Promise<string> =>
  writeStarterEnvironment(workspace, name);

export async function checkEnvironments(
  session: Session,
  names: string[],
  request: JobRequest,
): Promise<EnvironmentCheck[]> {
  await using parts = await openParts(session, request);
  return await check(names, parts);
}
