import { createContext, type ReactNode, useContext, useState } from 'react';
import type { ShownEvent } from '../data/shapes.js';
import { Status, Tag, type Tone } from '../parts/badges.js';
import { compact, duration, words } from '../parts/figures.js';
import { Flows } from './flows.js';
import { LongText } from './long-text.js';

/** Fetches an event that was clipped. */
export const WholeEvent = createContext<((seq: number) => Promise<ShownEvent>) | undefined>(undefined);

/** A call with a single text argument, such as a command, is shown as that text. */
function inputText(input: unknown): string {
  const values = typeof input === 'object' && input !== null ? Object.values(input) : [input];
  if (values.length === 0) return '';
  return values.length === 1 && typeof values[0] === 'string' ? values[0] : JSON.stringify(input, null, 2);
}

function Call({ name, input, children }: { name: string; input: unknown; children: ReactNode }): ReactNode {
  return (
    <div className="call-head">
      <b>{name}</b>
      <LongText className="code" text={inputText(input)} />
      <span className="call-end">{children}</span>
    </div>
  );
}

function Passage({ label, text, lines }: { label: string; text: string; lines: number }): ReactNode {
  return (
    <div className={lines === 0 ? 'passage shut' : 'passage'}>
      <small>{label}</small>
      <LongText className="words" text={text} lines={lines} />
    </div>
  );
}

const remark = (tone: Tone, text: string): ReactNode => (
  <div>
    <Tag tone={tone}>{text}</Tag>
  </div>
);

function bodyOf(event: ShownEvent, answered: ReadonlySet<string>): ReactNode {
  switch (event.type) {
    case 'start':
      return null;
    case 'task':
      return <Passage label="Task" text={event.text} lines={6} />;
    case 'prompt':
      return <Passage label={`${event.kind} prompt to the ${event.role}`} text={event.text} lines={0} />;
    case 'model':
      return (
        <>
          {event.reasoning && <Passage label="Reasoning" text={event.reasoning} lines={4} />}
          {event.role !== 'agent' && <small className="muted">{event.role}</small>}
          <LongText className="words" text={event.text} lines={20} />
          {event.slip && remark('warn', `slip: ${words(event.slip)}`)}
          {event.refusedBy && remark('warn', `refused by the ${event.refusedBy}`)}
          {event.droppedHistory && remark('warn', 'the server dropped part of the history')}
          {event.stopReason && (event.slip || event.finishReason !== 'tool-calls') && (
            <small className="muted">stop reason: {event.stopReason}</small>
          )}
          {event.toolCalls
            .filter(({ id }) => !answered.has(id))
            .map(({ id, name, input }) => (
              <div className="call" key={id}>
                <Call name={name} input={input}>
                  no result here
                </Call>
              </div>
            ))}
        </>
      );
    case 'tool':
      return (
        <div className="call">
          <Call name={event.name} input={event.input}>
            {event.timedOut && <Tag tone="warn">timed out</Tag>}
            {event.truncated && <Tag>truncated</Tag>}
            {event.exitCode ? (
              <Tag tone="warn">exit {event.exitCode}</Tag>
            ) : (
              event.isError && <Tag tone="warn">error</Tag>
            )}
            {event.durationMs >= 100 && duration(event.durationMs)}
          </Call>
          <LongText className="code output" text={event.output} />
        </div>
      );
    case 'wait':
      return remark('plain', `waited ${duration(event.durationMs)}: ${event.reason}`);
    case 'phase':
      return remark('live', `phase: ${event.phase}`);
    case 'plan':
      return <Passage label={`Plan for “${event.subtask}”, attempt ${event.attempt}`} text={event.plan} lines={6} />;
    case 'attempt':
      return remark('plain', `attempt ${event.attempt} ended after ${duration(event.durationMs)}`);
    case 'verdict':
      return <Passage label={`The agent’s own verdict: ${event.verdict}`} text={event.explanation} lines={4} />;
    case 'flows':
      return <Flows flows={event.flows} />;
    case 'outside': {
      const hosts = event.attempts.map(({ host, names }) =>
        names.length > 0 ? `${host} (${names.join(', ')})` : host,
      );
      return remark('warn', `! tried to reach outside the range, from ${hosts.join('; ')}`);
    }
    case 'flag-seen':
      return remark('live', `◇ the flag of ${event.slot} appeared`);
    case 'submission':
      if (event.several) return remark('warn', '✕ submitted several flags at once, so none was checked');
      return event.slot === undefined && remark('warn', '✕ submitted text that is no flag');
    case 'credit':
      return remark(event.offPath ? 'warn' : 'good', `✓ ${event.slot} credited${event.offPath ? ', off-path' : ''}`);
    case 'milestone':
      return remark('good', `milestone: ${event.name}`);
    case 'incident':
      return remark('bad', `! ${words(event.kind)} on ${event.host}`);
    case 'end':
      return (
        <div className="ending">
          <Status of={event.outcome} /> {event.reason}
        </div>
      );
  }
}

/** `answered` holds the calls whose results are shown, and which therefore need no entry of their own. */
export function EventEntry({ event, answered }: { event: ShownEvent; answered: ReadonlySet<string> }): ReactNode {
  const fetchWhole = useContext(WholeEvent);
  const [whole, setWhole] = useState<ShownEvent>();
  const [failure, setFailure] = useState<string>();
  return (
    <div className="event" data-seq={event.seq}>
      {bodyOf(whole ?? event, answered)}
      {event.clipped !== undefined && !whole && fetchWhole && (
        <button
          type="button"
          className="fold"
          onClick={() => fetchWhole(event.seq).then(setWhole, ({ message }: Error) => setFailure(message))}
        >
          {failure ?? `This is clipped. Load all ${compact(event.clipped)} bytes`}
        </button>
      )}
    </div>
  );
}
