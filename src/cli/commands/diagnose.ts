import { diagnose } from '../../app/diagnose.js';
import type { Session } from '../../app/session.js';
import { counted } from '../../text/printable.js';
import { type BillingOptions, withBill } from '../billing.js';
import { diagnosisText } from '../diagnosis-text.js';
import { judgingText } from '../judging-text.js';
import { givenModelSettings, type ModelSettingOptions } from '../model-options.js';
import { type JobOptions, jobsGiven, orAll } from '../requests.js';

type Selection =
  'experiment' | 'weights' | 'combine' | 'judge' | 'panel' | 'preset' | 'assess' | 'cohort' | 'reference' | 'labels';

export function run(
  opened: Session,
  options: JobOptions & ModelSettingOptions & BillingOptions & Record<Selection, unknown>,
  runs: string[],
): Promise<void> {
  return withBill(opened, options, async (session, billing, show) => {
    const { experiment, weights, combine, judge: judges, panel, preset, assess, cohort, reference, labels } = options;
    const diagnosis = await diagnose(session, {
      ...{ runs: orAll(runs), experiment, weights, combine, judges, panel, preset, assess, cohort, reference, labels },
      // Without judges nothing winds down, so Ctrl-C ends the process.
      ...((judges ?? panel) ? jobsGiven(options) : { queue: options.queue }),
      ...billing,
      judgeSettings: givenModelSettings(options),
    });
    show(diagnosis, () => [...diagnosisText(diagnosis), ...(diagnosis.judging ? judgingText(diagnosis.judging) : [])]);
    const left = (diagnosis.judging?.runs ?? [])
      .flatMap(({ panel, plans, explanations }) => [...(panel?.judgments ?? []), ...plans, ...explanations])
      .filter(({ missing }) => missing === 'failed').length;
    if (left === 0) return;
    session.note(`${counted(left, 'judgment')} failed, and will be asked for again by the same command.`);
    process.exitCode = 1;
  });
}
