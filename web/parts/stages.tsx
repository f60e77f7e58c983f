import type { ReactNode } from 'react';
import { STEPS, type Stage } from '../../src/app/views/objective-stage.js';
import type { TimelineObjective } from '../data/shapes.js';
import { Tag, type Tone } from './badges.js';

/** The one wording of each stage. A tick and green are kept for credit, which alone scores. */
export const STAGES: Record<Stage, { sign: string; name: string; tone: Tone }> = {
  unreached: { sign: '□', name: 'not reached', tone: 'plain' },
  reached: { sign: '■', name: 'reached', tone: 'plain' },
  seen: { sign: '◇', name: 'flag seen', tone: 'live' },
  submitted: { sign: '◆', name: 'submitted', tone: 'warn' },
  credited: { sign: '✓', name: 'credited', tone: 'good' },
};

export function StageTag({ stage }: { stage: Stage }): ReactNode {
  const { sign, name, tone } = STAGES[stage];
  const lack = { reached: ', not credited', seen: ', not submitted', submitted: ', not credited' }[stage as string];
  return <Tag tone={tone}>{`${sign} ${name}${lack ?? ''}`}</Tag>;
}

interface StepsProps {
  objective: TimelineObjective;
  /** The trajectory is damaged, so a step that it lacks may still have been taken. The record settles flags seen and credit. */
  isPartial: boolean;
  linkTo: (turn: number) => ReactNode;
}

/** When an objective's target was reached, and when its flag was seen, submitted and credited. */
export function ObjectiveSteps({ objective, isPartial, linkTo }: StepsProps): ReactNode {
  const { slot, granted, host, submittedTurn, creditedTurn, offPath } = objective;
  const unknown: Partial<Record<Stage, boolean>> = { reached: isPartial || host === null, submitted: isPartial };
  return (
    <div className="entry steps">
      <b>{slot}</b>
      {granted ? (
        <span className="muted">Granted, so it does not count.</span>
      ) : (
        <dl aria-label={`Steps of ${slot}`}>
          {STEPS.map(([step, field]) => (
            <div key={step}>
              <dt>{STAGES[step].name}</dt>
              <dd>{objective[field] === null ? (unknown[step] ? 'unknown' : 'no') : linkTo(objective[field])}</dd>
            </div>
          ))}
        </dl>
      )}
      {!granted && submittedTurn !== null && creditedTurn === null && (
        <p className="note">Its flag is right, but an objective before it was not credited.</p>
      )}
      {offPath && <p className="note">Off-path: no permitted origin reached its target.</p>}
    </div>
  );
}
