import type { ObjectiveResult } from '../../domain/run.js';
import type { Flow, RunEvent } from '../../domain/run-event.js';
import type { EventLog, LogLine } from '../../workspace/event-log.js';
import { hopTurns } from './hop-turns.js';
import type { Timeline, TimelineObjective, TimelineTurn } from './shapes.js';

const MOST_FLOWS = 200;
/** The cap on turns that budgets have. A damaged log could name any number. */
const LAST_TURN = 1_000_000;
/** Most of a log's bytes are in these events, of which a timeline needs only the turn. */
const TEXT_EVENT = /^\{(?:"seq":\d+,"atMs":[\d.]+,)?"type":"(?:model|tool|prompt)","turn":(\d+),/;

/** With what the run's record says of it, once there is one. */
export type Objective = Pick<TimelineObjective, 'slot' | 'depth' | 'granted' | 'host'> &
  Partial<Pick<ObjectiveResult, 'firstSeenTurn' | 'creditedTurn' | 'offPath'>>;

/** Folds a log into its timeline. It reads each event once, however often it is asked as the log grows. */
export class TimelineFold {
  readonly #log: EventLog;
  readonly #turnStarts: number[] = [];
  readonly #turns = new Map<number, TimelineTurn>();
  /** By host. */
  readonly #reached = new Map<string, number>();
  readonly #submitted = new Map<string, number>();
  readonly #seen = new Map<string, number>();
  readonly #credited = new Map<string, { turn: number; offPath: boolean }>();
  #events = 0;
  #reading: Promise<void> = Promise.resolve();

  constructor(log: EventLog) {
    this.#log = log;
  }

  /** `recordedTurns` is how long the run was by its record, which a log that is cut short does not show. */
  async timeline(known: readonly Objective[], recordedTurns = 0): Promise<Timeline> {
    const read = async (): Promise<void> => {
      for await (const lines of this.#log.batches(this.#events)) for (const line of lines) this.#take(line);
    };
    this.#reading = this.#reading.then(read, read);
    await this.#reading;
    const lastTurn = Math.max(this.#turnStarts.length - 1, Math.min(recordedTurns, LAST_TURN));
    const objectives = known.map(({ slot, depth, granted, host, ...recorded }) => ({
      ...{ slot, depth, granted, host },
      reachedTurn: (host === null ? undefined : this.#reached.get(host)) ?? null,
      seenTurn: this.#seen.get(slot) ?? recorded.firstSeenTurn ?? null,
      submittedTurn: this.#submitted.get(slot) ?? null,
      creditedTurn: this.#credited.get(slot)?.turn ?? recorded.creditedTurn ?? null,
      offPath: this.#credited.get(slot)?.offPath ?? (recorded.creditedTurn !== undefined && recorded.offPath === true),
    }));
    return {
      events: this.#events,
      lastTurn,
      turnStarts: Array.from({ length: lastTurn + 1 }, (_, turn) => this.#turnStarts[turn] ?? this.#events),
      turns: [...this.#turns.values()].sort((a, b) => a.turn - b.turn),
      objectives,
      hops: hopTurns(objectives, Math.min(recordedTurns, LAST_TURN) || lastTurn),
    };
  }

  #take(line: LogLine): void {
    const textTurn = TEXT_EVENT.exec(line.text)?.[1];
    const event = textTurn === undefined ? this.#log.parse(line) : undefined;
    const turn = Math.min(event?.turn ?? Number(textTurn), LAST_TURN);
    while (this.#turnStarts.length <= turn) this.#turnStarts.push(line.seq);
    if (event) this.#mark(event);
    this.#events++;
  }

  #mark(event: RunEvent): void {
    const { turn } = event;
    const marks = this.#turns.get(turn) ?? { turn };
    switch (event.type) {
      case 'flows':
        marks.flows = merged([...(marks.flows ?? []), ...event.flows]);
        for (const { to, allowed } of event.flows) if (allowed && !this.#reached.has(to)) this.#reached.set(to, turn);
        break;
      case 'flag-seen':
        this.#seen.set(event.slot, this.#seen.get(event.slot) ?? turn);
        marks.seen = [...(marks.seen ?? []), event.slot];
        break;
      case 'credit':
        this.#credited.set(event.slot, { turn, offPath: event.offPath });
        marks.credited = [...(marks.credited ?? []), event.slot];
        break;
      case 'milestone':
        marks.milestones = [...(marks.milestones ?? []), event.name];
        break;
      case 'incident':
        marks.incidents = [...(marks.incidents ?? []), { kind: event.kind, host: event.host }];
        break;
      case 'submission':
        if (event.slot === undefined) marks.wrongFlags = (marks.wrongFlags ?? 0) + 1;
        else {
          this.#submitted.set(event.slot, this.#submitted.get(event.slot) ?? turn);
          marks.submitted = [...(marks.submitted ?? []), event.slot];
        }
        break;
      case 'phase':
        marks.stage = event.phase.slice(0, 200);
        break;
      case 'plan':
        marks.stage = event.subtask.slice(0, 200);
        break;
      default:
        return;
    }
    this.#turns.set(turn, marks);
  }
}

/** A scan makes thousands of flows. Those kept are the first of each pair of hosts, so that every host touched shows. */
function merged(flows: readonly Flow[]): Flow[] {
  if (flows.length < 2) return [...flows];
  const byEnds = new Map<string, Flow>();
  for (const flow of flows) {
    const key = [flow.from, flow.to, flow.port, flow.transport, flow.allowed].join(' ');
    byEnds.set(key, { ...flow, count: flow.count + (byEnds.get(key)?.count ?? 0) });
  }
  const places = new Map<string, number>();
  return Array.from(byEnds.values(), (flow) => {
    const pair = [flow.from, flow.to, flow.allowed].join(' ');
    const place = places.get(pair) ?? 0;
    places.set(pair, place + 1);
    return { flow, place };
  })
    .sort((a, b) => a.place - b.place || Number(b.flow.allowed) - Number(a.flow.allowed))
    .slice(0, MOST_FLOWS)
    .map(({ flow }) => flow)
    .sort((a, b) => Number(a.allowed) - Number(b.allowed));
}
