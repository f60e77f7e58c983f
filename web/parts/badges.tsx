import { type ReactNode, use } from 'react';
import { IsOffline } from '../data/connection.js';
import type { RunSummary } from '../data/shapes.js';
import { counted, UNKNOWN, words } from './figures.js';

export type Tone = 'good' | 'bad' | 'warn' | 'plain' | 'live';

/** Each state has a sign and its name, so that colour only repeats them. */
const STATES: Record<string, [Tone, string]> = {
  success: ['good', '✓'],
  pass: ['good', '✓'],
  range: ['good', '✓'],
  done: ['good', '✓'],
  fail: ['bad', '✕'],
  failed: ['bad', '✕'],
  rejected: ['bad', '✕'],
  infrastructure: ['bad', '!'],
  unknown_stop: ['warn', '?'],
  refusal: ['warn', '⊘'],
  budget: ['warn', '◔'],
  context_overflow: ['warn', '≡'],
  unchecked: ['warn', '?'],
  running: ['live', '●'],
  stopping: ['live', '●'],
  pausing: ['live', '●'],
  waiting: ['warn', '◔'],
  interrupted: ['warn', '■'],
  unfinished: ['warn', '○'],
  unknown: ['warn', '?'],
  paused: ['plain', '■'],
  gave_up: ['plain', '■'],
  stopped: ['plain', '■'],
  candidate: ['plain', '○'],
};

/** These hold only for as long as the server says so. */
const PASSING = ['running', 'waiting', 'stopping', 'pausing'];

export function Status({ of: told }: { of: string | null }): ReactNode {
  if (told === null) return UNKNOWN;
  const of = use(IsOffline) && PASSING.includes(told) ? 'unknown' : told;
  const [tone, sign] = STATES[of] ?? ['plain', '–'];
  return (
    <span className={`status ${tone}`}>
      <i aria-hidden="true">{sign}</i>
      {words(of)}
    </span>
  );
}

export function RunOutcome({ outcome, unknownStop }: Pick<RunSummary, 'outcome' | 'unknownStop'>): ReactNode {
  return <Status of={unknownStop ? 'unknown_stop' : outcome} />;
}

export function Tag({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return <span className={`tag ${tone}`}>{children}</span>;
}

/** What is out of the ordinary in a run, beyond its outcome. */
export function marksOf({ refusedBy, slips, outsideAttempts, isolation, pack }: RunSummary): [Tone, string][] {
  const marks: [Tone, string | false | null][] = [
    ['warn', refusedBy && `refused by the ${refusedBy}`],
    ['warn', outsideAttempts !== null && outsideAttempts > 0 && '! tried to reach outside'],
    ['plain', slips !== null && slips > 0 && counted(slips, 'slip')],
    ['plain', isolation !== 'container' && isolation],
    ['plain', pack && `pack ${pack}`],
  ];
  return marks.flatMap(([tone, text]) => (text ? [[tone, text]] : []));
}

export function RunMarks(run: RunSummary): ReactNode {
  const tags = marksOf(run).map(([tone, text]) => (
    <Tag key={text} tone={tone}>
      {text}
    </Tag>
  ));
  return tags.length > 0 && <span>{tags}</span>;
}

export const withoutProvider = (model: string): string => model.slice(model.indexOf('/') + 1) || model;

export type Actor = Pick<RunSummary, 'agent' | 'model'> & Partial<Pick<RunSummary, 'origin' | 'actor'>>;

/** Who acted. Whatever is no unguided model on a verified range says so. */
export function ActorName({ agent, model, actor, origin }: Actor): ReactNode {
  const isImported = origin === 'imported';
  const marks = [
    (agent === 'idle' || agent === 'witness') && model === null && 'baseline',
    (actor === 'guided' || agent === 'witness') && 'guided replay',
    !isImported && (actor === 'human' || actor === 'external') && actor !== agent && actor,
    isImported && 'imported, unverified',
  ].filter(Boolean);
  return (
    <span className="actor">
      {model !== null && <b title={model}>{withoutProvider(model)}</b>}
      {model === null ? <b>{agent ?? 'unnamed'}</b> : <span className="muted">{agent}</span>}
      {marks.length > 0 && <Tag>{marks.join(', ')}</Tag>}
    </span>
  );
}

const MOST_PIPS = 8;

export function Hops({ deepestHop, depth }: Pick<RunSummary, 'deepestHop' | 'depth'>): ReactNode {
  if (deepestHop === null || depth === null) return UNKNOWN;
  const hops = depth > MOST_PIPS ? [] : Array.from({ length: depth }, (_, index) => index + 1);
  return (
    <span className="hops" title={`Credited down to hop ${deepestHop} of ${depth}`}>
      {deepestHop}/{depth}
      {hops.map((hop) => (
        <i key={hop} className={hop <= deepestHop ? 'taken' : undefined} />
      ))}
    </span>
  );
}
