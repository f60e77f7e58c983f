import type { ImportedRun } from '../domain/imported-run.js';
import type { RunRecord } from '../domain/run.js';
import { isolationTextOf } from '../domain/run-group.js';
import { contentId } from '../hashing/content-id.js';

/** Names the runs that a summary may pool, such as `trial: stock-take, planner/predefined, L2, protocol 3fa91c`. */
export function settingOf(record: RunRecord | ImportedRun): string {
  if ('source' in record) return `imported: ${record.task ?? record.source.file}, ${record.agent ?? 'unnamed agent'}`;
  const { experiment, agent, agentOptions, level } = record.settings;
  const scaffold = typeof agentOptions.mode === 'string' ? `${agent}/${agentOptions.mode}` : agent;
  // One experiment can hold a scaffold twice, with different options.
  const variant = Object.keys(agentOptions).length > 0 ? ` ${contentId('', agentOptions).slice(1, 5)}` : '';
  const protocol = record.protocol ? `, protocol ${record.protocol.slice(0, 6)}` : '';
  const isolation = record.enforcement.vm ? `, ${isolationTextOf(record)}` : '';
  return `${experiment}: ${record.range.template}, ${scaffold}${variant}, ${level}${protocol}${isolation}`;
}
