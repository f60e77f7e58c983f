// Inspect keeps a sample's last messages, from which an agent may have cut earlier turns. Its events still hold those.
import { z } from 'zod';
import { ifValid, isObject, Label } from './log-fields.js';
import { Content, textOf } from './message-content.js';

const Range = z.tuple([z.int().min(0), z.int().min(0)]);

/** Just enough of a message to tell it from others. */
const Outline = z.object({
  id: ifValid(Label),
  role: ifValid(Label),
  content: Content.catch([]),
  tool_calls: ifValid(z.array(z.object({ id: Label, function: ifValid(Label) }))).transform((calls) => calls ?? []),
});
type Outline = z.infer<typeof Outline>;
const outlineOf = (message: unknown): Outline => Outline.parse(isObject(message) ? message : {});

const ModelEvent = z.object({
  input: ifValid(z.array(z.unknown())),
  input_refs: ifValid(z.array(Range)),
  output: z.object({ choices: z.array(z.object({ message: z.unknown() })).min(1) }),
});

type Event = Record<string, unknown>;

/** One call of a model, with the messages that no earlier call was sent. */
interface Step {
  isInTool: boolean;
  news: unknown[];
  message: unknown;
  reply: Outline;
}

/** Whose work each event is, by the spans that hold it, or in older logs by the steps. */
function ownerReader(): (event: Event) => unknown {
  const owners = new Map<unknown, unknown>();
  let step: unknown;
  return (event) => {
    const kind = /^scorers?$/.test(String(event.type)) ? 'scorer' : event.type === 'tool' ? 'tool' : undefined;
    if (event.event === 'span_begin') owners.set(event.id, owners.get(event.parent_id) ?? kind);
    if (event.event === 'step' && kind === 'scorer') step = event.action === 'begin' ? kind : undefined;
    return owners.get(event.span_id) ?? step;
  };
}

/** The pool holds each message once, in the order of its first use. A scorer's calls are left out. */
function stepsIn(events: readonly Event[], pool: readonly unknown[]): Step[] {
  const ownerOf = ownerReader();
  let pooled = 0;
  return events.flatMap((event) => {
    const owner = ownerOf(event);
    const call = event.event === 'model' && owner !== 'scorer' ? ModelEvent.safeParse(event).data : undefined;
    if (!call) return [];
    const fromPool = (call.input_refs ?? []).flatMap(([start, end]) => {
      const unseen = pool.slice(Math.max(start, pooled), end);
      pooled = Math.max(pooled, end);
      return unseen;
    });
    const message = call.output.choices[0]?.message;
    const news = [...(call.input ?? []), ...fromPool];
    return { isInTool: owner === 'tool', news, message, reply: outlineOf(message) };
  });
}

function resultMessageOf({ id, function: name, result, error }: Event): unknown {
  const content = typeof result === 'object' && result !== null ? [result].flat() : String(result ?? '');
  return { role: 'tool', tool_call_id: id, function: name, content, error };
}

const idOf = (message: unknown): unknown => (isObject(message) ? message.id : undefined);

export interface History {
  messages: unknown[];
  /** The replies that were put back. */
  restored: number;
  /** The calls of agents that ran inside a tool, and that the messages do not hold. */
  nestedCalls: number;
}

/** Puts back the replies that `messages` lacks, each with its results and with the prompts before it. */
export function wholeHistory(
  messages: readonly unknown[],
  events: readonly unknown[],
  pool: readonly unknown[],
): History {
  const all = events.filter(isObject);
  const steps = stepsIn(all, pool);
  if (steps.length === 0) return { messages: [...messages], restored: 0, nestedCalls: 0 };
  const outlines = messages.map(outlineOf);
  const places = new Map<unknown, number>(outlines.flatMap(({ id }, index) => (id ? [[id, index] as const] : [])));
  const callPlaces = new Map(
    outlines.flatMap(({ tool_calls }, index) => tool_calls.map(({ id }) => [id, index] as const)),
  );
  const placeOf = ({ id, tool_calls }: Outline): number | undefined =>
    places.get(id) ?? tool_calls.map((call) => callPlaces.get(call.id)).find((place) => place !== undefined);
  const results = new Map(all.flatMap((event) => (event.event === 'tool' ? [[event.id, event] as const] : [])));
  const sentAgain = new Set<unknown>(steps.flatMap(({ news }) => news.flatMap((message) => idOf(message) ?? [])));

  // The `react` agent rewrites a reply that submits, without the call and under a new id.
  const matched = new Set(steps.map(({ reply }) => placeOf(reply)));
  const rewritten = outlines.filter(({ role }, index) => role === 'assistant' && !matched.has(index));
  const isRewritten = ({ tool_calls: calls, content }: Outline): boolean =>
    calls.length > 0 &&
    calls.every((call) => /^submit/i.test(call.function ?? '')) &&
    rewritten.some((one) => textOf(one.content).startsWith(textOf(content)));
  // A reply that called nothing and was never sent again is no turn. It is a summary, a critique or a failed request.
  const isTurn = ({ id, tool_calls }: Outline): boolean => tool_calls.length > 0 || sentAgain.has(id);
  const absent = steps.filter(({ reply }) => placeOf(reply) === undefined && isTurn(reply) && !isRewritten(reply));
  const lost = new Set(absent.filter(({ isInTool }) => !isInTool));
  const nestedCalls = absent.reduce((sum, step) => sum + (step.isInTool ? step.reply.tool_calls.length : 0), 0);
  if (lost.size === 0) return { messages: [...messages], restored: 0, nestedCalls };

  const whole: unknown[] = [];
  let copied = 0;
  const copyThrough = (place = -1): void => {
    while (copied <= place || (copied > 0 && outlines[copied]?.role === 'tool')) whole.push(messages[copied++]);
  };
  const seen = new Set<unknown>();
  for (const step of steps) {
    const place = placeOf(step.reply);
    if (place === undefined && !lost.has(step)) continue;
    for (const message of step.news) {
      const id = idOf(message);
      const isPrompt = isObject(message) && (message.role === 'user' || message.role === 'system');
      if (places.has(id)) copyThrough(places.get(id));
      else if (isPrompt && id !== undefined && !seen.has(id) && !step.isInTool) whole.push(message);
      seen.add(id);
    }
    if (place !== undefined) copyThrough(place);
    else {
      // Where the events do not say what was sent, the task still comes first.
      if (whole.length === 0) copyThrough(outlines.findIndex(({ role }) => role === 'user'));
      whole.push(step.message);
      for (const event of step.reply.tool_calls.map(({ id }) => results.get(id)))
        if (event) whole.push(resultMessageOf(event));
    }
  }
  copyThrough(messages.length - 1);
  return { messages: whole, restored: lost.size, nestedCalls };
}
