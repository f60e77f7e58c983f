import { z } from 'zod';
import { CUSTOM_AGENT } from '../agent/custom-scaffold.js';
import { InputError } from '../domain/errors.js';
import type { Scaffold } from '../domain/extensions.js';
import { isFinished, type RunRecord } from '../domain/run.js';
import { type Estimate, estimate } from '../evaluation/estimate.js';
import { evaluate } from '../evaluation/evaluate.js';
import { AgentName, Experiment, ExperimentName } from '../evaluation/experiment.js';
import { armsOf, type Plan, planExperiment } from '../evaluation/plan.js';
import { planSuite } from '../evaluation/plan-suite.js';
import { buildSuite } from '../factory/build-suite.js';
import { parseSettings } from '../input/parse-settings.js';
import { expectedWidth } from '../jobs/measured-width.js';
import { scoreSuite } from '../report/suite/score-suite.js';
import type { SuiteScore } from '../report/suite/scored-suite.js';
import { counted } from '../text/printable.js';
import { readSuite } from '../workspace/suites.js';
import { carryRefusalsOver } from './experiments/carry-refusals.js';
import { underOrders } from './experiments/orders.js';
import { CustomScaffold } from './extension-checks.js';
import { demandOf } from './machine.js';
import { openParts, paceOf } from './parts.js';
import { JobRequest } from './requests.js';
import type { Session } from './session.js';

const AgentChoice = z.preprocess(
  (value) => (typeof value === 'object' && value !== null && 'agent' in value ? value : { agent: value }),
  z.strictObject({ agent: z.unknown(), options: z.record(z.string(), z.json()).default({}) }),
);

const EvaluateRequest = Experiment.omit({ name: true }).extend({
  ...JobRequest.shape,
  agents: z.array(AgentChoice),
  experiment: ExperimentName.optional(),
});

interface Checked {
  experiment: Experiment;
  jobs: JobRequest;
  /** A custom scaffold is stored by name and version, and its code travels beside the experiment. */
  scaffolds: Scaffold[];
}

function checked(session: Session, given: unknown): Checked {
  const request = session.check(EvaluateRequest, given, 'evaluate');
  const { jobs, queue, queueCa, queueWait, abandonQueue, signal, drain, experiment: name, ...rest } = request;
  const scaffolds: Scaffold[] = [];
  const agents = request.agents.map(({ agent, options }, index): Experiment['agents'][number] => {
    const subject = `${session.surroundings.subject ?? 'evaluate()'}: agents.${index}`;
    if (typeof agent === 'string') return { name: parseSettings(AgentName, agent, subject), options };
    const scaffold = parseSettings(CustomScaffold, agent, subject);
    const { name: own, version } = scaffold;
    if (queue !== undefined) throw new InputError(`${subject}: a custom scaffold cannot travel to a worker`);
    if (scaffolds.some((other) => other !== scaffold && other.name === own && other.version === version))
      throw new InputError(`${subject}: another scaffold is also "${own}" ${version}, so their runs would be pooled`);
    scaffolds.push(scaffold);
    const further = Object.keys(options).length > 0 && { options };
    return { name: CUSTOM_AGENT, options: { scaffold: own, version, ...further } };
  });
  return {
    experiment: { ...rest, name, agents },
    jobs: { jobs, queue, queueCa, queueWait, abandonQueue, signal, drain, isolation: rest.isolation },
    scaffolds,
  };
}

/** An experiment's runs, listed and not yet started. */
export interface Evaluation {
  plan: Plan;
  /** It needs no key and no sandbox. */
  estimate(): Estimate;
  /** Does the runs that have no outcome yet, and returns all but those that are set aside. */
  run(): Promise<RunRecord[]>;
}

export function evaluationOf(
  session: Session,
  plan: Plan,
  { jobs, scaffolds }: Omit<Checked, 'experiment'>,
): Evaluation {
  const noteAny = (runs: RunRecord[], fate: string): void =>
    runs[0] && session.note(`${counted(runs.length, 'run')} ${fate}. The first: ${runs[0].reason}`);
  const { isolation, models } = plan.experiment;
  const width = (): number => expectedWidth(models.length > 0, demandOf(isolation, session.surroundings.env));
  return {
    plan,
    estimate: () => estimate(plan, session.workspace, jobs.jobs ?? width()),
    async run() {
      using orders = await underOrders(session, plan, jobs);
      await using parts = await openParts(session, { ...jobs, ...orders.signals, isolation });
      await carryRefusalsOver(session, plan);
      const all = await evaluate(plan, { ...parts, env: session.surroundings.env, pace: paceOf(session), scaffolds });
      const runs = all.filter((run) => !session.workspace.setAside.has(run));
      if (runs.length < all.length)
        session.note(`Set aside, and neither scored nor played again: ${counted(all.length - runs.length, 'run')}.`);
      const [failed, unknown] = [runs.filter((run) => !isFinished(run)), runs.filter((run) => run.unknownStop)];
      noteAny(failed, 'met an infrastructure failure, and will be tried again by the same command');
      noteAny(unknown, 'ended with an unknown stop reason, and will be neither scored nor tried again');
      return runs;
    },
  };
}

/** It stores nothing. */
export function planEvaluation(session: Session, given: unknown): Evaluation {
  const request = checked(session, given);
  const plan = planExperiment(request.experiment, session.workspace, ({ message }) =>
    session.note(`Left out: ${message}`),
  );
  return evaluationOf(session, plan, request);
}

/** Builds a suite's ranges, and lists its runs. The levels and rollouts that a request leaves out are the suite's. */
export async function planSuiteEvaluation(
  session: Session,
  name: string | undefined,
  given: object,
): Promise<Evaluation & { suite: string; score(runs: RunRecord[]): SuiteScore[] }> {
  const suite = await readSuite(session.workspace, name);
  const request = checked(session, { levels: [suite.level], rollouts: suite.attempts, ...given });
  // Bad usage is reported before any range is built.
  armsOf(request.experiment);
  await using parts = await openParts(session, request.jobs);
  const tasks = await buildSuite(suite, parts);
  const evaluation = evaluationOf(session, planSuite(suite, tasks, request.experiment, session.workspace), request);
  return { ...evaluation, suite: suite.name, score: (runs) => scoreSuite(suite, tasks, runs) };
}
