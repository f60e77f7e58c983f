import { experimentNames } from '../../report/experiment-names.js';
import { unrecordedRuns } from '../../report/pending-runs.js';
import { spendingOf } from '../../report/spending.js';
import { commandLine } from '../../text/command-line.js';
import { damageList } from '../../workspace/damage.js';
import type { Workspace } from '../../workspace/workspace.js';
import { contentsOf } from '../experiments/contents.js';
import type { ExperimentsView } from './shapes.js';

/** The figures of `experiment list`, and of the report's table of all spending. */
export async function experimentsView(workspace: Workspace): Promise<ExperimentsView> {
  const { onDamage, messages } = damageList();
  const planned = unrecordedRuns(workspace, onDamage);
  const spending = await spendingOf(workspace, { wanted: undefined, planned }, onDamage);
  const experiments = experimentNames(workspace).map((name) => {
    const spent = spending.find(({ experiment }) => experiment === name);
    const { experiment } = contentsOf(workspace, name, { planned, spent });
    const canGoOn = experiment.state === 'unfinished' || experiment.state === 'paused';
    const words = ['experiment', 'resume', ...(name.startsWith('-') ? ['--'] : []), name];
    return { ...experiment, resume: canGoOn ? commandLine(words) : null };
  });
  return { experiments, spending, unreadable: messages() };
}
