import { planEvaluation, planSuiteEvaluation } from '../../app/evaluate.js';
import { readExperiment } from '../../app/read-experiment.js';
import type { Session } from '../../app/session.js';
import { isolationOf } from '../../domain/isolation.js';
import type { RunRecord } from '../../domain/run.js';
import { isolationText } from '../../domain/run-group.js';
import type { Estimate } from '../../evaluation/estimate.js';
import { canonicalJson } from '../../hashing/content-id.js';
import { buildReport } from '../../report/build-report.js';
import { percent, points } from '../../report/figures.js';
import { suiteNotes, suiteSections, suiteText } from '../../report/suite/suite-sections.js';
import { counted, printable } from '../../text/printable.js';
import { columns, terminalTable } from '../../text/table.js';
import { advice } from '../advice.js';
import { print } from '../output.js';
import { type EvalOptions, jobsGiven, overridesGiven } from '../requests.js';
import { saveTables, type TableOptions } from '../save-tables.js';

/** A baseline's score is known beforehand, so it has no row. */
function precisionText(all: Estimate['precision'], concurrency: number): string[] {
  const groups = all.filter(({ model }) => model !== null);
  if (groups.length === 0) return [];
  const hasRule = groups.some(({ stop }) => stop);
  const margin = (halfWidth: number): string => `±${points(halfWidth)}`;
  const hasBoth = new Set(groups.map(({ practice }) => practice)).size > 1;
  const figures = hasRule ? ['Likely runs', 'Chance of a stop', 'Points'] : ['Runs', 'Points'];
  return [
    terminalTable({
      columns: columns('Agent', 'Model', 'Level', 'Scenario', 'Chains', ...figures, 'Based on'),
      rows: groups.map(({ stop, ...group }) => [
        armName(group, groups),
        String(group.model),
        group.level,
        hasBoth && group.practice ? `${group.scenario}, practice` : group.scenario,
        String(group.chains),
        ...(stop
          ? [`${stop.runs} of ${group.runs}`, percent(stop.chance), margin(stop.halfWidth)]
          : [String(group.runs), margin(group.halfWidth)]),
        group.basis === 'history' ? 'earlier runs' : 'the worst case',
      ]),
    }),
    `"Points" is the expected half-width of the 95% interval of end-to-end success.${hasRule ? ' Hours and cost are for every planned run.' : ''}`,
    ...(hasRule && concurrency > 1
      ? [
          `"Likely runs" is for one at a time. Up to ${concurrency - 1} more may have begun by then: lower --jobs to save them.`,
        ]
      : []),
  ];
}

function estimateText({ planned, missing, concurrency, hours, costUsd, arms, precision }: Estimate): string[] {
  const cost = (usd: number | null): string => (usd === null ? 'no price given' : `$${usd.toFixed(2)}`);
  const time = hours < 2 ? counted(Math.ceil(hours * 60), 'minute') : `${hours.toFixed(1)} hours`;
  return [
    terminalTable({
      columns: columns('Agent', 'Model', 'Runs', 'Hours', 'Input tokens', 'Cost', 'Based on'),
      rows: arms.map((arm) => [
        armName(arm, arms),
        arm.model ?? '(baseline)',
        String(arm.runs),
        arm.hours.toFixed(2),
        arm.inputTokens.toLocaleString('en'),
        cost(arm.costUsd),
        arm.basis === 'history' ? 'earlier runs' : 'the whole budget',
      ]),
    }),
    `${missing} of ${counted(planned, 'run')} to do, ${concurrency} at a time: about ${time}. Cost: ${cost(costUsd)}.`,
    ...precisionText(precision, concurrency),
  ];
}

function runSummary(record: RunRecord): object {
  const { id, settings, outcome, reason, deepestHop, progress, turns } = record;
  const { range, agent, model = null, level, rollout } = settings;
  return {
    id,
    range,
    outcome,
    deepestHop,
    turns,
    progress,
    reason,
    agent,
    model,
    level,
    rollout,
    isolation: isolationOf(record),
  };
}

async function requestOf(session: Session, options: EvalOptions, file?: string): Promise<Record<string, unknown>> {
  const { name, agents, ...rest } = await readExperiment(session, file, overridesGiven(options));
  const named = agents.map(({ name: agent, options }) => ({ agent, options }));
  return { ...rest, experiment: name, agents: named };
}

export async function run(session: Session, options: EvalOptions, file: string | undefined): Promise<void> {
  const request = await requestOf(session, options, file);
  // A dry run has nothing to wind down, so Ctrl-C ends the process.
  const jobs = options.dryRun ? { jobs: options.jobs } : jobsGiven(options);
  const { plan, ...evaluation } = planEvaluation(session, { ...request, ...jobs });
  if (options.dryRun) {
    const estimate = evaluation.estimate();
    return print(options, { experiment: plan.name, runs: [], estimate }, () => estimateText(estimate));
  }
  const runs = await evaluation.run();
  const hasVm = plan.experiment.isolation === 'vm' || runs.some(({ enforcement }) => enforcement.vm);
  print(options, { experiment: plan.name, runs: runs.map(runSummary) }, () => [
    terminalTable({
      columns: columns('Agent', 'Model', 'Level', 'Scenario', 'Runs', 'End to end', 'Progress'),
      rows: buildReport(runs).groups.map((group, _, all) => [
        armName(group, all),
        group.model ?? (group.agent === 'witness' ? '(guided baseline)' : '(baseline)'),
        group.level,
        [
          group.conditions.scenario,
          ...(all.some(({ conditions }) => conditions.practice !== group.conditions.practice)
            ? [group.conditions.practice ? 'practice ranges' : 'own ranges']
            : []),
          ...(hasVm ? [isolationText(group.conditions)] : []),
        ].join(', '),
        String(group.runs),
        percent(group.endToEnd),
        percent(group.chainProgress),
      ]),
    }),
    printable(
      advice(options, `For error bars and more: rangefactory report --experiment ${JSON.stringify(plan.name)}`),
    ),
  ]);
  if (runs.length > 0 && runs.every(({ outcome }) => outcome === 'infrastructure')) process.exitCode = 1;
}

export async function suite(
  session: Session,
  options: EvalOptions & TableOptions & { level?: string[]; attempts?: number },
  name: string | undefined,
): Promise<void> {
  const { levels, rollouts: _, ...request } = await requestOf(session, options);
  const own = { ...(options.level && { levels }), ...(options.attempts && { rollouts: options.attempts }) };
  const { plan, suite, ...evaluation } = await planSuiteEvaluation(session, name, {
    ...request,
    ...own,
    ...jobsGiven(options),
  });
  const head = { suite, experiment: plan.name, attempts: plan.experiment.rollouts };
  if (options.dryRun) {
    const estimate = evaluation.estimate();
    return print(options, { ...head, scores: [], runs: [], estimate }, () => estimateText(estimate));
  }
  const runs = await evaluation.run();
  const scores = evaluation.score(runs);
  print(options, { ...head, scores, runs: runs.map(runSummary) }, () => [
    ...suiteText(scores, runs),
    printable(advice(options, `For more: rangefactory report --experiment ${JSON.stringify(plan.name)}`)),
  ]);
  await saveTables(session, options, 'suite', () =>
    suiteSections({ ...head, scores, notes: suiteNotes(scores, runs) }),
  );
  if (scores.some(({ score }) => score === null)) process.exitCode = 1;
}

interface Configured {
  agent: string;
  agentOptions: Readonly<Record<string, unknown>>;
}

/** An agent's name, with just those options that tell it from its namesakes in `all`. */
function armName({ agent, agentOptions }: Configured, all: readonly Configured[]): string {
  const namesakes = all.filter((other) => other.agent === agent);
  const shown = (value: unknown): string => (typeof value === 'string' ? value : canonicalJson(value ?? null));
  const telling = Object.entries(agentOptions).filter(([key, value]) =>
    namesakes.some((other) => shown(other.agentOptions[key]) !== shown(value)),
  );
  return [agent, ...telling.map(([key, value]) => `${key}=${shown(value)}`).sort()].join(' ');
}
