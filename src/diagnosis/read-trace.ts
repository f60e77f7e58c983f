import { designOf } from '../domain/design.js';
import { layoutOf } from '../run/layout.js';
import { isDamage, type OnDamage } from '../workspace/damage.js';
import type { StoredRun } from '../workspace/stored-runs.js';
import { readEvents } from '../workspace/whole-trajectory.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Trace } from './trace.js';

/** A damaged trajectory throws. A damaged range only goes to `onDamage`, and the trace is then without its hosts. */
export async function readTrace(run: StoredRun, workspace: Workspace, onDamage?: OnDamage): Promise<Trace> {
  const events = await readEvents(run);
  if (run.origin === 'imported') return { events, outcome: run.outcome, flagPrefixes: run.record.flagPrefixes };
  const { settings, activeMs, outcome } = run.record;
  const trace = { events, outcome, own: { budgets: settings.budgets, activeMs } };
  try {
    const candidate = workspace.candidates.find(settings.range);
    const hosts = candidate && layoutOf(designOf(workspace.bind(candidate))).hosts;
    return { ...trace, hosts, milestones: candidate?.template.milestones };
  } catch (error) {
    if (!isDamage(error)) throw error;
    onDamage?.(error, settings.range);
    return trace;
  }
}
