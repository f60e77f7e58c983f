import { type ReactNode, use } from 'react';
import { IsOffline } from '../data/connection.js';
import { link } from '../data/location.js';
import type { Activity, ExperimentsView, Overview } from '../data/shapes.js';
import { counted } from '../parts/figures.js';
import { latestOn, statesUnderWay } from './work-state.js';

const MOST_STEPS = 3;

type Step = [advice: ReactNode, command?: string];
type Maybe = Step | false;

/** What stands between the workspace and its first range, where nothing is simply left to do. */
function firstRangeStep({ funnel, rejections }: Overview): Maybe {
  const { environments, untried, atoms, composition, validated, unvalidated, ranges } = funnel;
  if (ranges > 0 || unvalidated > 0) return false;
  if (environments === 0) return ['add an environment', 'env import DIR'];
  if (atoms === 0) return untried === 0 && ['find out why no environment gave an atom', 'env check'];
  if (!composition && validated === 0) return ['bind atoms into chains', 'compose'];
  if (validated === 0) return ['find out why no chain fits a template', 'explain ENV --template NAME --slot NAME'];
  const why = <a href={link('ranges', { status: 'rejected' })}>why every candidate was rejected</a>;
  return rejections.some((one) => one.class !== 'infrastructure') && [<>see {why}, and compose others</>, 'compose'];
}

function buildingSteps(overview: Overview): Maybe[] {
  // The counts are then short, and the commands would pass over the damage or stop at it.
  if (overview.unreadable.length > 0) return [['restore or remove what cannot be read, which is named above']];
  const { untried, unvalidated } = overview.funnel;
  const spoilt = overview.rejections.find((one) => one.class === 'infrastructure')?.candidates ?? 0;
  return [
    unvalidated > 0 && [`deploy and certify the ${counted(unvalidated, 'candidate')} not yet validated`, 'validate'],
    spoilt > 0 && [`check this machine, which failed on ${counted(spoilt, 'candidate')}, and validate again`, 'doctor'],
    untried > 0 && [`exercise the ${counted(untried, 'environment')} not yet atomized`, 'atomize'],
    firstRangeStep(overview),
  ];
}

function evaluatingSteps({ funnel, runs }: Overview, { experiments }: ExperimentsView): Maybe[] {
  const hasScores =
    runs.ofModels > 0 &&
    experiments.some(({ runs, outcomes }) => runs > outcomes.infrastructure + outcomes.unknown_stop);
  const isBegun = runs.ofModels > 0 || experiments.some(({ resume }) => resume !== null);
  return [
    funnel.ranges > 0 && !isBegun && ['evaluate a model', 'eval --agent react --model PROVIDER/NAME'],
    hasScores && [
      <>
        read the <a href={link('results')}>results</a>, and find where runs stalled
      </>,
      'diagnose',
    ],
    !hasScores && runs.imported > 0 && ['look for faults in the imported runs', 'diagnose'],
  ];
}

function unfinishedSteps({ experiments }: ExperimentsView, activity: Activity): Maybe[] {
  return experiments.map(({ name, resume }) => {
    const lead = latestOn(name, activity) === 'failed' ? 'mend what failed, and finish' : 'finish';
    return resume !== null && [`${lead} the experiment “${name}”`, resume];
  });
}

interface NextStepsProps {
  overview: Overview;
  experiments: ExperimentsView;
  activity: Activity;
}

/** Work under way is about to change the answer, so there is no advice meanwhile. */
export function NextSteps({ overview, experiments, activity }: NextStepsProps): ReactNode {
  if (use(IsOffline) || statesUnderWay(activity).length > 0) return null;
  const steps = [
    ...unfinishedSteps(experiments, activity)
      .filter(Boolean)
      .slice(0, MOST_STEPS - 1),
    ...buildingSteps(overview),
    ...evaluatingSteps(overview, experiments),
  ].filter((step) => step !== false);
  return (
    steps.length > 0 && (
      <section className="notice steps" aria-label="Next step">
        {steps.slice(0, MOST_STEPS).map(([advice, command], index) => (
          <p key={command ?? 'damage'}>
            {index === 0 ? 'Next' : 'Or'}, {advice}
            {command === undefined ? '.' : ': '}
            {command !== undefined && <code>rangefactory {command}</code>}
          </p>
        ))}
      </section>
    )
  );
}
