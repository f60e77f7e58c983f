import type { Context } from 'hono';
import { z } from 'zod';
import { CATEGORY_NAMES } from '../../app/diagnose.js';
import type * as shapes from '../../app/views/shapes.js';
import { InputError } from '../../domain/errors.js';
import { IsolationName } from '../../domain/isolation.js';
import { ActorKind, Level, Outcome, Refuser } from '../../domain/run.js';
import { Scale, Scenario } from '../../domain/template.js';
import { parseSettings } from '../../input/parse-settings.js';

const text = z.string().max(1000);

export const whole = (least = 0, most = 1e12) =>
  z
    .string()
    .regex(/^\d{1,15}$/, 'must be a whole number')
    .transform(Number)
    .pipe(z.number().min(least, `must be at least ${least}`).max(most, `must be at most ${most}`));

const outcomes = text.transform((list) => list.split(',')).pipe(z.array(Outcome));

const page = { offset: whole().default(0), limit: whole(1, 500).default(100) };

export const NoQuery = z.strictObject({});

export const RangeQuery = z
  .strictObject({
    status: z.enum(['range', 'rejected', 'candidate']),
    ...{ template: text, scenario: Scenario, scale: Scale, depth: whole() },
    ...{ chain: text, atom: text, environment: text, q: text },
    ...{ isolation: IsolationName, pack: text },
  })
  .partial()
  .extend(page) satisfies z.ZodType<shapes.RangeQuery>;

export const RunFilter = z
  .strictObject({
    origin: z.enum(['own', 'imported']),
    ...{ experiment: text, agent: text, model: text, actor: ActorKind, level: Level, group: text },
    ...{ scale: Scale, scenario: Scenario, template: text, depth: whole(), minDepth: whole() },
    ...{ range: text, chain: text, atom: text, outcome: outcomes, minHop: whole(), maxHop: whole() },
    ...{ refusedBy: Refuser, conduct: z.enum(['slipped', 'tried-outside']), isolation: text, pack: text, answer: text },
    ...{ matched: z.literal('scales'), sharedWith: text },
    ...{ modal: z.enum(CATEGORY_NAMES), vote: z.enum(CATEGORY_NAMES), q: text },
  } satisfies Record<keyof shapes.RunFilter, z.ZodType>)
  .partial() satisfies z.ZodType<shapes.RunFilter>;

export const ListFilter = RunFilter.extend({
  setAside: z.literal('only').optional(),
}) satisfies z.ZodType<shapes.ListFilter>;

export const RunQuery = ListFilter.extend({
  ...page,
  sort: z
    .enum([
      'startedAt',
      'experiment',
      'agent',
      'model',
      'level',
      'outcome',
      'deepestHop',
      'progress',
      'turns',
      'tokens',
      'costUsd',
      'wallMs',
    ])
    .default('startedAt'),
  order: z.enum(['asc', 'desc']).default('desc'),
}) satisfies z.ZodType<shapes.RunQuery>;

export const EventQuery = z
  .strictObject({ from: whole(), turn: whole(), before: whole() })
  .partial()
  .extend({ limit: whole(1, 1000).default(200) })
  .refine(({ from, turn, before }) => [from, turn, before].filter((one) => one !== undefined).length < 2, {
    error: 'give at most one of from, turn and before',
  }) satisfies z.ZodType<shapes.EventQuery>;

export const SearchQuery = z.strictObject({
  q: z.string({ error: 'give the text to search for' }).max(1000),
  from: whole().default(0),
  limit: whole(1, 1000).default(100),
}) satisfies z.ZodType<shapes.SearchQuery>;

export const StreamQuery = z.strictObject({ from: whole().default(0) });

/** A key that is unknown or repeated is refused, since ignoring it would widen a filter. An empty value is no value. */
export function queryOf<T>({ req }: Context, schema: z.ZodType<T>): T {
  const given = Object.entries(req.queries()).filter(([key]) => key !== 'token');
  const [repeated] = given.find(([, values]) => values.length > 1) ?? [];
  if (repeated !== undefined) throw new InputError(`The query: "${repeated}" is given twice`);
  const values = given.flatMap(([key, [value]]) => (value ? [[key, value]] : []));
  return parseSettings(schema, Object.fromEntries(values), 'The query');
}
