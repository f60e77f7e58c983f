import type { Ballot } from '../../domain/ballot.js';
import { byText, grouped } from '../../domain/grouped.js';
import type { Judgment } from '../../domain/judgment.js';
import { FORMAT_VERSION } from '../../domain/names.js';
import { contentId } from '../../hashing/content-id.js';
import type { JudgeModel } from '../judges/judge-settings.js';
import { TRAJECTORY } from './panel-scanner.js';
import type { PanelledRun } from './summary.js';

export const ballotId = (panel: string, run: string): string => contentId('ballot', [panel, run]);

interface Sitting {
  judges: readonly JudgeModel[];
  blind: boolean;
  name?: string | undefined;
  /** The judgments that the votes rest on. */
  used: Iterable<Judgment>;
}

/** A run on which no judge was heard has no ballot. */
export function ballotsOf(runs: readonly PanelledRun[], { judges, blind, name, used }: Sitting): Ballot[] {
  const seats = judges
    .toSorted((a, b) => byText(a.name, b.name))
    .map((judge) => [judge.name, judge.settings ?? {}, judge.address ?? null]);
  const panel = contentId('panel', { seats, blind });
  const heard = grouped(
    [...used].filter(({ question }) => question === TRAJECTORY.name),
    ({ run }) => run,
  );
  return runs.flatMap(({ id: run, panel: { judgments } }) => {
    const own = heard.get(run);
    if (!own) return [];
    const votes = judgments.map(({ judge, missing = 'invalid', answer }) => {
      // After an overflow a judge was asked more than once, and its last answer stands.
      const judgment = own.findLast((one) => one.judge === judge && (answer ? !one.missing : one.missing === missing));
      return judgment ? { judge, judgment: judgment.id } : { judge, missing };
    });
    const marks = { ...(name && { name }), ...(blind && { blind }) };
    return { formatVersion: FORMAT_VERSION, id: ballotId(panel, run), run, panel, ...marks, votes };
  });
}
