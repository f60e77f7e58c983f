import { type IsolationName, isolationOf } from '../domain/isolation.js';
import type { Progress } from '../domain/jobs.js';
import type { Sandbox } from '../sandbox/contract.js';
import type { Workspace } from '../workspace/workspace.js';
import type { JobRunner, RangeSite, Site } from './job-runner.js';
import type { RangeParts } from './live-range.js';

/** What a workflow that deploys ranges is handed. */
export interface WorkflowParts extends Pick<RangeParts, 'adapters'>, Partial<Omit<Site, 'ranges'>> {
  workspace: Workspace;
  sandbox: Sandbox;
  /** That of the workers, where they deploy in this sandbox's place. */
  isolation?: IsolationName;
  jobs: JobRunner;
  progress: Progress;
  /** Aborting it starts no more jobs and lets those under way finish. If any are left, `runAll` throws its reason. */
  drain?: AbortController;
}

/** What the records of these parts' deployments will say. */
export function isolationIn({ isolation, sandbox }: Omit<WorkflowParts, 'jobs'>): IsolationName {
  return isolation ?? isolationOf(sandbox);
}

export function siteOf(parts: Omit<WorkflowParts, 'jobs'>): Site & { ranges: RangeSite } {
  const { workspace, sandbox, adapters, progress, connect, scaffolds, signal = new AbortController().signal } = parts;
  const { blobs, logs, trajectories } = workspace;
  const ranges: RangeSite = { sandbox, blobs, logs, adapters, trajectories, note: (line) => progress.note(line) };
  return { ranges, connect, scaffolds, signal };
}
