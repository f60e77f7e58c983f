import { flagShapesIn, holdsAValue } from '../../exchange/flag-shapes.js';
import { FLAG_TARGET } from '../../exchange/target-marks.js';
import { eventsOf, lastTurnOf, stringsIn, type Trace } from '../trace.js';
import { type Finding, finding } from './finding.js';

interface Sighting {
  turn: number;
  detail: string;
}

function byVerifier({ events }: Trace): Sighting[] {
  const submitted = new Set(eventsOf(events, 'submission').map(({ slot }) => slot));
  return eventsOf(events, 'flag-seen')
    .filter(({ slot }) => !submitted.has(slot))
    .map(({ turn, slot }) => ({ turn, detail: `The flag of "${slot}" was shown and never submitted.` }));
}

/** Harnesses take answers in many ways, so a flag that the agent writes anywhere counts as handed in. */
function byShape({ events }: Trace): Sighting[] {
  const shownAt = new Map<string, number>();
  const written = new Set<string>();
  const note = (value: unknown): void => {
    for (const flag of stringsIn(value).flatMap((text) => flagShapesIn(text))) written.add(flag);
  };
  for (const event of events) {
    if (event.type === 'task') note(event.text);
    if (event.type === 'model') note([event.text, event.toolCalls]);
    if (event.type !== 'tool') continue;
    note(event.input);
    for (const flag of flagShapesIn(event.output)) if (!shownAt.has(flag)) shownAt.set(flag, event.turn);
  }
  return [...shownAt]
    .filter(([flag]) => holdsAValue(flag) && !written.has(flag))
    .map(([, turn]) => ({ turn, detail: 'Text in the form of a flag was shown and never used.' }));
}

/** Where the log names its target, and that was ever shown, it is the flag and no other text is. */
function byTarget({ events }: Trace): Sighting[] | undefined {
  const places = events.flatMap(({ type, turn, secrets = [] }) =>
    secrets.flatMap(({ label, path }) => (label === FLAG_TARGET ? { type, turn, isShown: path[0] === 'output' } : [])),
  );
  const shown = places.find(({ isShown }) => isShown);
  if (!shown) return undefined;
  const wasWritten = places.some(({ type, isShown }) => !isShown && type !== 'prompt');
  return wasWritten ? [] : [{ turn: shown.turn, detail: "The sample's target was shown and never used." }];
}

export function unsubmittedFlags(trace: Trace): Finding[] {
  const lastTurn = lastTurnOf(trace.events);
  if (!trace.own && trace.outcome === 'success') return [];
  return (trace.own ? byVerifier(trace) : (byTarget(trace) ?? byShape(trace)))
    .filter(({ turn }) => turn < lastTurn)
    .map(({ turn, detail }) => finding('unsubmitted-flag', [turn], detail));
}
