import { InputError } from '../domain/errors.js';
import { grouped } from '../domain/grouped.js';
import type { Outcome } from '../domain/run.js';
import { damageList, passingOver } from '../workspace/damage.js';
import type { Workspace } from '../workspace/workspace.js';
import { appliesTo, DETECTORS, notApplicableTo } from './detectors/detect.js';
import { type Finding, type FindingKind, inTurnOrder } from './detectors/finding.js';
import { readTrace } from './read-trace.js';
import { EQUAL_WEIGHTS } from './resources/bottleneck-score.js';
import {
  bestRuns,
  type LocalizeOptions,
  localize,
  type ResourceMap,
  type RunCosts,
  runCostsOf,
} from './resources/localize.js';
import { type Scan, type Scanner, scanWith, subjectOf } from './scanner.js';
import { isAgentsOwnWork, type RunSelection, selectRuns } from './select-runs.js';
import { settingOf } from './setting.js';
import { eventsOf } from './trace.js';
import { type CheckedVerdict, checkVerdicts, type ValidatorAccuracy, validatorAccuracy } from './validator-accuracy.js';

export interface RunDiagnosis {
  id: string;
  setting: string;
  model: string | null;
  outcome: Outcome | null;
  /** False for an imported run, whose outcome is only what its log states. */
  verified: boolean;
  turns: number;
  findings: Finding[];
  /** What every scanner said: the findings again, and then any judge's answers. */
  scans: Scan[];
  /** The detectors that ran on it. */
  detectors: string[];
  notApplicable: FindingKind[];
  /** The turn is null for one that was never met. */
  milestones: { name: string; turn: number | null }[];
  verdicts: CheckedVerdict[];
}

export interface Diagnosis {
  runs: RunDiagnosis[];
  /** `best` holds the ids of the rollouts that `combine: 'best'` takes. */
  resources: LocalizeOptions & { standardDeviation: 'population'; maps: ResourceMap[]; best?: string[] };
  validator: ({ setting: string; model: string | null } & ValidatorAccuracy)[];
  /** Names each damaged file that was passed over. */
  unreadable: string[];
}

/**
 * All that can be said without a model. It holds one trajectory in memory at a time. Damage stops it only
 * when no run is left.
 */
export async function diagnose(
  workspace: Workspace,
  options: RunSelection & Partial<LocalizeOptions> = {},
  detectors: readonly Scanner<Finding>[] = DETECTORS,
): Promise<Diagnosis> {
  const { weights = EQUAL_WEIGHTS, combine = 'mean' } = options;
  const runs: RunDiagnosis[] = [];
  const costs: RunCosts[] = [];
  const { onDamage, messages } = damageList();
  for (const run of selectRuns(workspace, options, onDamage)) {
    const trace = await readTrace(run, workspace, onDamage).catch(passingOver(onDamage));
    if (!trace) continue;
    const counts = isAgentsOwnWork(run);
    const metAt = new Map(eventsOf(trace.events, 'milestone').map(({ name, turn }) => [name, turn]));
    if (counts && run.origin === 'own') costs.push(runCostsOf(run.record, trace));
    const notApplicable = notApplicableTo(trace);
    const applied = detectors.filter(({ name }) => appliesTo(run, trace, name));
    const scanning = { subject: subjectOf(run, trace), judge: undefined, scans: [] };
    const findings: Finding[][] = [];
    for (const detector of applied) findings.push(await scanWith(detector, scanning));
    runs.push({
      id: run.id,
      setting: settingOf(run.record),
      model: run.model ?? null,
      outcome: run.outcome ?? null,
      verified: run.origin === 'own',
      turns: run.turns,
      findings: inTurnOrder(findings.flat()),
      scans: scanning.scans,
      detectors: applied.map(({ name }) => name),
      notApplicable,
      milestones: (trace.milestones ?? []).map(({ name }) => ({ name, turn: metAt.get(name) ?? null })),
      verdicts: counts ? checkVerdicts(trace) : [],
    });
  }
  const unreadable = messages();
  if (runs.length === 0 && unreadable.length > 0) throw new InputError(unreadable.join('\n'));
  const planners = runs.filter(({ verdicts }) => verdicts.length > 0);
  return {
    runs,
    resources: {
      weights,
      combine,
      standardDeviation: 'population',
      maps: localize(costs, { weights, combine }),
      ...(combine === 'best' && { best: bestRuns(costs) }),
    },
    validator: [...grouped(planners, ({ setting, model }) => `${setting} ${model}`).values()].map((own) => {
      const [{ setting, model }] = own;
      return { setting, model, ...validatorAccuracy(own.flatMap(({ verdicts }) => verdicts)) };
    }),
    unreadable,
  };
}
