import type { ImageLock } from '../domain/atom.js';
import type { Environment } from '../domain/environment.js';
import { InfrastructureError, InputError, present } from '../domain/errors.js';
import { readEnvironment } from '../environments/environment-folder.js';
import { environmentFolders } from '../environments/sources.js';
import { deployRange, expectSealed, type RangeParts } from '../run/live-range.js';
import type { WorkflowParts } from '../run/workflow-parts.js';
import { lockEnvironmentImages } from './atomize.js';
import { soloDesign } from './solo-design.js';

/** Each is tried only once those before it have passed. */
export const STEPS = ['files', 'images', 'ready', 'planted'] as const;
type Step = (typeof STEPS)[number];

export interface EnvironmentCheck {
  name: string;
  ok: boolean;
  checks: { name: Step; status: 'pass' | 'fail' | 'unchecked'; detail?: string }[];
}

/** Deploys each environment alone and plants its flag. No witness runs, and no atom is stored. */
export async function checkEnvironments(wanted: readonly string[], parts: WorkflowParts): Promise<EnvironmentCheck[]> {
  const { workspace, sandbox, jobs, progress } = parts;
  const folders = [...(await environmentFolders(workspace, wanted))];
  const each = async ([name, folder]: [string, string]): Promise<EnvironmentCheck> => {
    let passed = 0;
    let detail = '';
    const pass = (): void => void passed++;
    try {
      const loaded = await readEnvironment(folder, workspace.blobs);
      pass();
      const images = await lockEnvironmentImages(loaded, sandbox);
      pass();
      await deployAlone(
        loaded.environment,
        { sandbox, blobs: workspace.blobs, logs: workspace.logs },
        { images, onceReady: pass },
      );
      pass();
    } catch (error) {
      if (!(error instanceof InputError || error instanceof InfrastructureError)) throw error;
      detail = error.message;
    }
    const ok = passed === STEPS.length;
    const checks = STEPS.map((step, i): EnvironmentCheck['checks'][number] =>
      i === passed ? { name: step, status: 'fail', detail } : { name: step, status: i < passed ? 'pass' : 'unchecked' },
    );
    return { name, ok, checks };
  };
  const lineOf = ({ name, ok, checks }: EnvironmentCheck): string =>
    `${name}: ${ok ? 'ok' : `fails at "${checks.find(({ status }) => status === 'fail')?.name}"`}`;
  return jobs.runAll(folders, { title: 'Checking', progress, nameOf: ([name]) => name, each, lineOf });
}

async function deployAlone(
  environment: Environment,
  parts: RangeParts,
  options: { images: ImageLock; onceReady(): void },
): Promise<void> {
  const design = soloDesign(environment);
  await using range = await deployRange(design, parts, options);
  await expectSealed(range);
  if (await range.verifier.stateHolds(present(design.hops[0], 'the only hop')))
    throw new InputError('its state assertion holds before anyone has acted');
}
