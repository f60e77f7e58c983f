// What the verbs that ask judges have in common.
import { parse } from 'node:path';
import { z } from 'zod';
import { type Judging, type JudgingOptions, judgeRuns, RUNS_AT_ONCE } from '../diagnosis/judge-runs.js';
import { JudgeEntry, judgeOf, judgeSpecs, Preset } from '../diagnosis/judges/judge-settings.js';
import { WrittenQuestion } from '../domain/question.js';
import type { StoredRun } from '../workspace/stored-runs.js';
import { BilledRequest, billed, withPrice } from './billing.js';
import { openJobs, openModels } from './parts.js';
import type { Session } from './session.js';

/** A bundled question's name, a file's path, or the question itself. */
export const GivenQuestion = z.union([z.string().min(1), WrittenQuestion]);

export const JudgedRequest = BilledRequest.extend({
  /** As they were written, since defaults would hide `judgeSettings`. */
  judges: z.array(z.unknown()).min(1).optional(),
  panel: z.string().optional(),
  judgeSettings: z.record(z.string(), z.unknown()).optional(),
  preset: Preset.optional(),
});
type JudgedRequest = z.infer<typeof JudgedRequest>;

export const NO_JUDGE = 'needs --judge PROVIDER/NAME, or --panel FILE';

/** Checks each judge that the request names. */
export function hasJudges(session: Session, request: JudgedRequest, verb: string): boolean {
  session.check(z.object({ judges: z.array(JudgeEntry).optional() }), request, verb);
  return request.judges !== undefined || request.panel !== undefined;
}

export async function askJudges(
  session: Session,
  request: JudgedRequest,
  runs: readonly StoredRun[],
  asked: Omit<JudgingOptions, 'judges' | 'inStep' | 'panelName' | 'isDryRun'>,
): Promise<Judging> {
  const { workspace, surroundings } = session;
  const { judges: given = [], panel, preset, judgeSettings: settings, signal = new AbortController().signal } = request;
  const listed = await judgeSpecs({ given, panelFile: panel && session.located(panel), preset, settings });
  const specs = listed.map((spec) => withPrice(spec, request));
  const connect = await openModels(session, specs, request);
  await using pool = await openJobs(session, request, signal, RUNS_AT_ONCE);
  return await billed(session, { work: 'diagnose', request, jobs: pool }, (jobs) =>
    judgeRuns(
      runs,
      {
        ...asked,
        judges: specs.map(judgeOf),
        inStep: request.spendingCapUsd !== undefined,
        panelName: panel && given.length === 0 ? parse(panel).name : undefined,
        isDryRun: surroundings.dryRun !== undefined,
      },
      { workspace, jobs, progress: surroundings.progress, connect, signal },
    ),
  );
}
