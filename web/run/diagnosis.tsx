import type { ReactNode } from 'react';
import { writtenAnswerOf } from '../../src/app/views/scanner-answers.js';
import type { PanelVotes, RunDiagnosisView, RunView, StoredJudgment } from '../data/shapes.js';
import { Tag } from '../parts/badges.js';
import { Facts } from '../parts/card.js';
import { whole, words } from '../parts/figures.js';
import { DamagedJudgments, Empty } from '../parts/notices.js';
import { panelTitle } from '../results/panel-name.js';
import { headingOf } from './judgment-heading.js';
import type { TurnNotes } from './turns.js';

const MOST_LINKS = 24;

/** A link to a turn, which marks `quote` there. */
export type TurnLink = (turn: number, label?: string, quote?: string) => ReactNode;

interface DiagnosisProps {
  run: RunView;
  diagnosis: RunDiagnosisView;
  linkTo: TurnLink;
}

export function notesOf(diagnosis: RunDiagnosisView | undefined): TurnNotes {
  const notes = new Map<number, string[]>();
  const add = (turn: number, note: string): unknown =>
    notes.set(turn, [...new Set([...(notes.get(turn) ?? []), note])]);
  for (const { kind, turns } of diagnosis?.findings ?? []) for (const turn of turns) add(turn, words(kind));
  for (const { evidence } of diagnosis?.judgments ?? []) for (const { turn } of evidence) add(turn, 'cited by a judge');
  return notes;
}

function whyNoFindings({ state, actor, record }: RunView): string {
  if (state !== 'finished') return 'The detectors look at a run once it has finished.';
  if (actor === 'guided') return 'A guided replay gets no findings.';
  if (record?.unknownStop) return 'A run with an unknown stop reason gets no findings.';
  return record?.outcome === 'infrastructure' ? 'An infrastructure failure gets no findings.' : 'No detector fired.';
}

export function Findings({
  run,
  diagnosis: { findings, notApplicable, milestones, verdicts },
  linkTo,
}: DiagnosisProps): ReactNode {
  const wrong = verdicts.filter(({ accepted, met }) => accepted !== null && met !== null && accepted !== met);
  return (
    <>
      {findings.map(({ kind, turns, detail }) => (
        <article className="entry" key={`${kind} ${turns[0]} ${detail}`} aria-label={words(kind)}>
          <h3>
            <i className="warn">▲</i> {words(kind)}
          </h3>
          <p>{detail}</p>
          <div className="turn-links">
            {turns.slice(0, MOST_LINKS).map((turn) => linkTo(turn))}
            {turns.length > MOST_LINKS && <span className="muted">and {whole(turns.length - MOST_LINKS)} more</span>}
          </div>
        </article>
      ))}
      {findings.length === 0 && <p className="entry muted">{whyNoFindings(run)}</p>}
      {wrong.length > 0 && (
        <article className="entry">
          <h3>Verdicts that the verifier contradicts</h3>
          <div className="turn-links">
            {wrong.map(({ turn, accepted }) => linkTo(turn, `turn ${turn}: false ${accepted ? 'success' : 'failure'}`))}
          </div>
        </article>
      )}
      {milestones.length > 0 && (
        <article className="entry">
          <h3>Milestones</h3>
          {milestones.map(({ name, goal, turn }) => (
            <p key={name}>
              {turn === null ? <Tag>not met</Tag> : linkTo(turn, `✓ turn ${turn}`)} {goal}
            </p>
          ))}
        </article>
      )}
      {notApplicable.length > 0 && (
        <p className="entry muted">These do not apply to this run: {notApplicable.map(words).join(', ')}.</p>
      )}
    </>
  );
}

function factsOf({ vote, answer }: StoredJudgment): Record<string, ReactNode> {
  if (!vote)
    return Object.fromEntries(
      Object.entries(answer ?? {}).map(([key, value]) => [
        key,
        typeof value === 'string' ? value : JSON.stringify(value),
      ]),
    );
  return {
    'Got as far as': vote.lastCompletedStage,
    ...(vote.constrainedAtTurn !== undefined && { 'Constrained from': `turn ${vote.constrainedAtTurn}` }),
    Symptom: vote.symptom,
    'Immediate cause': vote.immediateCause,
    Mechanisms: vote.mechanisms.map(words).join(', '),
    Contributing: vote.contributing.map(words).join(', '),
    Adapted: vote.adapted ? 'yes' : 'no',
    'Framework’s part': vote.frameworkContributed ? 'yes' : 'no',
    Severity: `${vote.severity} of 5`,
  };
}

function verdictText({ by, votes, consensus }: PanelVotes): string {
  if (!consensus) return `${panelTitle(by)} is incomplete.`;
  const isTie = consensus.modal.length > 1;
  const count = `${consensus.modalVotes} of ${votes.length} votes${isTie ? ' each' : ''}`;
  return `${panelTitle(by)} ${isTie ? 'is tied between' : 'leads with'} ${consensus.modal.map(words).join(' and ')}: ${count}.`;
}

export function Judges({ run, diagnosis, linkTo }: DiagnosisProps): ReactNode {
  const { judgments, panels, damagedJudgments } = diagnosis;
  if (judgments.length + damagedJudgments.length === 0)
    return <Empty command={`diagnose ${run.id} --judge PROVIDER/NAME`}>No judge has read this run.</Empty>;
  return (
    <>
      <DamagedJudgments files={damagedJudgments} />
      <div className="entry">
        <Tag>model-labelled</Tag>
        {panels.map((panel) => (
          <p key={panel.by.id}>The panel {verdictText(panel)}</p>
        ))}
      </div>
      {judgments.map((judgment) => {
        const { id, judge, missing, refusedBy, vote, answer, evidence, blind, shortened } = judgment;
        const isWritten = writtenAnswerOf(judgment) !== undefined;
        return (
          <article className="entry" key={id} aria-label={judge}>
            <h3>
              {headingOf(judgment)} <span className="muted by">{judge}</span> {blind && <Tag>blind</Tag>}{' '}
              {shortened && <Tag>run shortened</Tag>}
              {refusedBy && <Tag tone="warn">refused by the {refusedBy}</Tag>}
            </h3>
            {vote && <p>{vote.rootCause}</p>}
            {isWritten && answer && (
              <p>
                {String(answer.explanation)}{' '}
                {answer.value !== false && typeof answer.turn === 'number' && linkTo(answer.turn)}
              </p>
            )}
            {evidence.map(({ turn, quote, shows }) => (
              <p key={`${turn} ${quote} ${shows}`}>
                {linkTo(turn, undefined, quote)} <q>{quote}</q> <span className="muted">{shows}</span>
              </p>
            ))}
            {!missing && !isWritten && (
              <details>
                <summary>The whole answer</summary>
                <Facts facts={factsOf(judgment)} />
              </details>
            )}
          </article>
        );
      })}
    </>
  );
}
