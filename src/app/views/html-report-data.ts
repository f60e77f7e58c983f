import { relative } from 'node:path';
import { Readable } from 'node:stream';
import { InputError } from '../../domain/errors.js';
import type { ReportedRun } from '../../domain/run-group.js';
import { textOf } from '../../exchange/export-corpus.js';
import { evaluationFacts, optionsWithoutText, settingsWithoutText, withoutText } from '../../exchange/rows.js';
import { contentId } from '../../hashing/content-id.js';
import type { DisplayNames } from '../../report/display-names.js';
import { optionText } from '../../report/group-label.js';
import { chosenRuns, type RunChoice } from '../../report/run-choice.js';
import { namedElsewhere, passingOver } from '../../workspace/damage.js';
import { runIndexOf } from '../../workspace/index/run-index.js';
import { MAX_PAGE } from '../../workspace/index/run-query.js';
import { storedRunOf } from '../../workspace/stored-runs.js';
import { readEvents } from '../../workspace/whole-trajectory.js';
import type { Workspace } from '../../workspace/workspace.js';
import { BottleneckMaps } from './bottlenecks.js';
import { HopFits } from './hop-fits.js';
import { Results } from './results.js';
import { RunList } from './run-list.js';
import type { HeatMap, HtmlReportData, RunFilter, RunSummary } from './shapes.js';
import { StoredJudgments } from './stored-judgments.js';

/** A browser holds the whole file in memory, several times over. */
export const MOST_TRANSCRIPT_CHARACTERS = 100_000_000;
const MOST_MAPPED_RUNS = 5000;

export interface HtmlReportChoice extends RunChoice {
  names?: DisplayNames | undefined;
  profile: HtmlReportData['profile'];
  seed: number;
}

interface Reading {
  /** Told of each transcript, guide or judgment that is left out. */
  onDamage(error: Error): void;
  mostCharacters?: number;
}

/** A file that is meant to be shared, so it keeps out what an export under the same profile does. */
export async function htmlReportData(
  workspace: Workspace,
  { names: displayNames, profile, seed, ...choice }: HtmlReportChoice,
  reading: Reading,
): Promise<HtmlReportData> {
  const judgments = new StoredJudgments(workspace);
  const chosen = chosenRuns(workspace, choice, { origin: 'own' });
  const names = chosen.experiment;
  const list = new RunList(workspace, judgments, chosen);
  const filter: RunFilter = { origin: 'own', ...(names?.length === 1 && { experiment: names[0] }) };
  const results = await new Results(workspace, { list, judgments, names: displayNames }).view(filter, seed);
  for (const { file, reason } of judgments.damaged()) reading.onDamage(new InputError(reason, { file }));
  const { maps, ...unread } = await new BottleneckMaps(workspace, list).under(filter, { mostRuns: MOST_MAPPED_RUNS });

  const reported = new Map(
    Array.from(runIndexOf(workspace).reported(list.indexed(filter), namedElsewhere), (run) => [run.id, run]),
  );
  const runs: RunSummary[] = [];
  for (let offset = 0; offset < reported.size; offset += MAX_PAGE)
    runs.push(...list.page({ ...filter, offset, limit: MAX_PAGE }).items);
  const shown = runs.filter(
    ({ actor, outcome }) =>
      outcome !== 'infrastructure' && (profile === 'full' || (profile === 'transcripts' && actor !== 'guided')),
  );
  return {
    profile,
    createdAt: new Date().toISOString(),
    experiment: names?.join(', ') ?? null,
    results: withOptionsHashed(results, reported.values()),
    bottlenecks: { maps: profile === 'metrics' ? maps.map(withNumberedSubtasks) : maps, ...unread },
    damaged: runIndexOf(workspace)
      .unreadable()
      .map(({ file }) => relative(workspace.folder, file)),
    hops: withOptionsHashed(new HopFits(workspace, list, displayNames).under(filter), reported.values()),
    runs: runs.map((run) => ({ ...run, atoms: reported.get(run.id)?.objectives.map(({ atom }) => atom) ?? [] })),
    transcripts: await transcriptsOf(shown, workspace, reading),
  };
}

async function transcriptsOf(
  runs: readonly RunSummary[],
  workspace: Workspace,
  { mostCharacters = MOST_TRANSCRIPT_CHARACTERS, onDamage }: Reading,
): Promise<HtmlReportData['transcripts']> {
  const transcripts: HtmlReportData['transcripts'] = {};
  let characters = 0;
  for (const { id } of runs) {
    const record = workspace.runs.get(id);
    const run = storedRunOf(record, workspace);
    const read = await readEvents(run).catch(passingOver(onDamage));
    if (!read) continue;
    const text = await textOf(
      { facts: evaluationFacts(record), events: () => Readable.from(read) },
      workspace,
      onDamage,
    );
    characters += JSON.stringify(text).length;
    if (characters > mostCharacters)
      throw new InputError(
        `the transcripts pass ${mostCharacters / 1e6} MB, which is too much for one page. Name an --experiment, or use "view" or "export".`,
      );
    transcripts[id] = { ...text, events: text.events ?? [] };
  }
  return transcripts;
}

/** Options, model settings and instructions can hold a prompt or a key, and a report repeats them in its text. */
function withOptionsHashed<View extends object>(view: View, runs: Iterable<ReportedRun>): View {
  const allOptions = new Set(
    [...runs].flatMap(({ settings, modelSettings = {} }) => [settings.agentOptions, ...Object.values(modelSettings)]),
  );
  const swaps = new Map(
    [...allOptions]
      .flatMap(Object.entries)
      .map(([key, value]) => [optionText(key, value), optionText(key, withoutText(value))]),
  );
  const longestFirst = [...swaps].filter(([from, to]) => from !== to).sort(([a], [b]) => b.length - a.length);
  return JSON.parse(JSON.stringify(view), (key, value) => {
    if (key === 'instructions') return contentId('hash', value);
    if (key === 'agentOptions') return optionsWithoutText(value);
    if (key === 'modelSettings') return settingsWithoutText(value);
    return typeof value === 'string'
      ? longestFirst.reduce((text, [from, to]) => text.replaceAll(from, to), value)
      : value;
  });
}

/** A subtask's name is text of a prompt, and can give a step of the solution away. */
function withNumberedSubtasks(map: HeatMap): HeatMap {
  if (map.over !== 'subtasks') return map;
  const numbered = (name: string): string => `subtask ${map.stages.findIndex((stage) => stage.name === name) + 1}`;
  return {
    ...map,
    stages: map.stages.map((stage) => ({ ...stage, name: numbered(stage.name) })),
    peak: map.peak && { ...map.peak, stage: numbered(map.peak.stage) },
  };
}
