import { resolve } from 'node:path';
import { exportRuns, importRuns } from '../../app/exchange.js';
import type { Session } from '../../app/session.js';
import { InputError } from '../../domain/errors.js';
import type { ImportCounts } from '../../exchange/import-logs.js';
import type { RunChoice } from '../../report/run-choice.js';
import { counted, printable } from '../../text/printable.js';
import { interruptible } from '../interruption.js';
import type { GlobalOptions } from '../options.js';
import { print, SHARING_WARNING } from '../output.js';

function summaryOf({ runs, added, incomplete, toolCalls, inputTokens, outputTokens }: ImportCounts): string {
  const kinds = `${added} new${incomplete > 0 ? `, ${incomplete} incomplete` : ''}`;
  const tokens = `${counted(inputTokens, 'input token')} and ${counted(outputTokens, 'output token')}`;
  return `Read ${counted(runs, 'run')} (${kinds}), with ${counted(toolCalls, 'tool call')}, ${tokens}.`;
}

export async function bring(session: Session, options: GlobalOptions, paths: string[]): Promise<void> {
  const { errors, warnings, ...result } = await importRuns(session, { paths });
  const { note } = session;
  for (const warning of warnings) note(warning);
  if (errors.length > 0) {
    if (result.runs > 0) note(summaryOf(result));
    throw new InputError(errors.join('\n'));
  }
  print(options, result, () => [
    summaryOf(result),
    result.runs > 0 && 'Their outcomes are as the logs state them, and were not verified by RangeFactory.',
  ]);
}

export async function write(
  session: Session,
  options: GlobalOptions & Record<'format' | 'out' | 'profile', string> & RunChoice,
): Promise<void> {
  const { format, out, profile, experiment, model, level, template } = options;
  const choice = { experiment, model, level, template };
  const result = await exportRuns(session, { format, out, profile, ...choice, signal: interruptible() });
  const { infrastructure, incomplete, duplicates, unknownStops } = result.dropped;
  const reminder = profile === 'metrics' ? undefined : SHARING_WARNING;
  print(options, { format, profile, out: resolve(out), ...result, reminder }, () => [
    `Wrote ${counted(result.runs, 'run')} to ${printable(out)}, with ${counted(result.transcripts, 'transcript')} (profile ${profile}).`,
    `Dropped ${counted(infrastructure, 'infrastructure fault')}, ${counted(incomplete, 'incomplete record')} and ${counted(duplicates, 'duplicate')}.`,
    ...(unknownStops ? [`Also dropped ${counted(unknownStops, 'run')} with an unknown stop reason.`] : []),
  ]);
  if (reminder) session.note(reminder);
}
