import { type Context, Hono } from 'hono';
import type { Evaluations } from '../../app/served-evaluations.js';
import { ActivityWatch } from '../../app/views/activity.js';
import { BottleneckMaps } from '../../app/views/bottlenecks.js';
import { eventPage } from '../../app/views/event-page.js';
import { experimentsView } from '../../app/views/experiments.js';
import { followRun } from '../../app/views/follow-run.js';
import { HopFits } from '../../app/views/hop-fits.js';
import { NotFoundError } from '../../app/views/not-found.js';
import { overviews } from '../../app/views/overview.js';
import { RangeCatalogue } from '../../app/views/range-catalogue.js';
import { Results } from '../../app/views/results.js';
import { RunList } from '../../app/views/run-list.js';
import { RunReader } from '../../app/views/run-reader.js';
import { runSpending } from '../../app/views/run-spending.js';
import { searchLog } from '../../app/views/search.js';
import { StoredJudgments } from '../../app/views/stored-judgments.js';
import { parseSettings } from '../../input/parse-settings.js';
import { LogWriters } from '../../workspace/log-writers.js';
import type { Workspace } from '../../workspace/workspace.js';
import { eventStream } from './event-stream.js';
import { jsonReply } from './json-reply.js';
import * as queries from './queries.js';
import { queryOf } from './queries.js';

/** Every route that only reads. */
export function workspaceRoutes(workspace: Workspace, evaluations: Evaluations): Hono {
  const writers = new LogWriters(workspace);
  const judgments = new StoredJudgments(workspace);
  const list = new RunList(workspace, judgments);
  const ranges = new RangeCatalogue(workspace);
  const runs = new RunReader(workspace, { writers, judgments });
  const results = new Results(workspace, { list, judgments });
  const bottlenecks = new BottleneckMaps(workspace, list);
  const hops = new HopFits(workspace, list);
  const activity = new ActivityWatch(workspace, { writers, evaluations });
  const overview = overviews(workspace);

  const idOf = (c: Context): string => c.req.param('id') ?? '';
  const api = new Hono();
  const get = <Query>(
    path: string,
    schema: Parameters<typeof queryOf<Query>>[1],
    answer: (query: Query, c: Context) => object | Promise<object>,
  ): void => void api.get(path, async (c) => jsonReply(c, await answer(queryOf(c, schema), c)));
  const { NoQuery } = queries;

  get('/overview', NoQuery, overview);
  get('/experiments', NoQuery, () => experimentsView(workspace));
  get('/activity', NoQuery, () => activity.now());
  api.get('/activity/stream', (c) => eventStream(c, (signal) => activity.changes(signal)));

  get('/ranges', queries.RangeQuery, (query) => ranges.page(query, list.countsByRange()));
  get('/ranges/:id', NoQuery, (_, c) => ranges.view(idOf(c), list.countsByRange()));
  get('/ranges/:id/guides', NoQuery, (_, c) => ranges.guides(idOf(c)));

  get('/runs', queries.RunQuery, (query) => list.page(query));
  get('/facets', queries.ListFilter, (filter) => list.facets(filter));
  get('/damage', NoQuery, () => list.damage());
  get('/results', queries.RunFilter, (filter) => results.view(filter));
  get('/bottlenecks', queries.RunFilter, (filter, c) => bottlenecks.under(filter, { signal: c.req.raw.signal }));
  get('/hops', queries.RunFilter, (filter) => hops.under(filter));

  get('/runs/:id', NoQuery, (_, c) => runs.view(idOf(c)));
  get('/runs/:id/timeline', NoQuery, (_, c) => runs.timeline(idOf(c)));
  get('/runs/:id/spending', NoQuery, async (_, c) => runSpending(workspace, idOf(c), await runs.open(idOf(c))));
  get('/runs/:id/diagnosis', NoQuery, (_, c) => runs.diagnosis(idOf(c)));
  get('/runs/:id/events', queries.EventQuery, async (query, c) => eventPage(await runs.log(idOf(c)), query));
  get('/runs/:id/events/:seq', NoQuery, async (_, c) => {
    const seq = parseSettings(queries.whole(), c.req.param('seq'), "The event's number");
    const event = await (await runs.log(idOf(c))).event(seq);
    if (!event) throw new NotFoundError(`${idOf(c)} has no event ${seq}`);
    return event;
  });
  get('/runs/:id/search', queries.SearchQuery, async (query, c) =>
    searchLog(await runs.log(idOf(c)), query, c.req.raw.signal),
  );
  api.get('/runs/:id/stream', async (c) => {
    const { from } = queryOf(c, queries.StreamQuery);
    const { attempt } = await runs.log(idOf(c));
    const resumed = /^(\d{1,9}):(\d{1,12})$/.exec(c.req.header('last-event-id') ?? '');
    const start = resumed ? { attempt: Number(resumed[1]), seq: Number(resumed[2]) + 1 } : { attempt, seq: from };
    return eventStream(c, (signal) => followRun(() => runs.open(idOf(c)), start, signal));
  });
  return api;
}
