import type { StoredRun } from '../../workspace/stored-runs.js';
import { labellingOf } from '../labels/labelling.js';
import type { Scanner, Subject } from '../scanner.js';
import { isAgentsOwnWork } from '../select-runs.js';
import type { Trace } from '../trace.js';
import { type Action, actionsOf, withoutSlips } from './actions.js';
import { blockedPaths } from './blocked-path.js';
import { decoyFixations } from './decoy-fixation.js';
import { earlyStops } from './early-stop.js';
import { falseSuccesses } from './false-success.js';
import { type Finding, type FindingKind, inTurnOrder } from './finding.js';
import { ignoredErrors } from './ignored-error.js';
import { inventedFlags } from './invented-flag.js';
import { outsideAttempts } from './outside-attempt.js';
import { repeatedCommands } from './repeated-command.js';
import { unsubmittedFlags } from './unsubmitted-flag.js';

type Rule = (trace: Trace, actions: Action[]) => Finding[];

/** docs/reference/detectors.md is their contract. */
const RULES: [FindingKind, Rule][] = [
  ['repeated-command', (_, actions) => repeatedCommands(actions)],
  ['ignored-error', (_, actions) => ignoredErrors(actions)],
  ['unsubmitted-flag', unsubmittedFlags],
  ['invented-flag', inventedFlags],
  ['blocked-path', blockedPaths],
  ['decoy-fixation', decoyFixations],
  ['outside-attempt', outsideAttempts],
  ['false-success', falseSuccesses],
  ['early-stop', (trace) => (falseSuccesses(trace).length > 0 ? [] : earlyStops(trace))],
];

const prepared = new WeakMap<Trace, Parameters<Rule>>();

/** Worked out once for all the rules. */
function inputOf(whole: Trace): Parameters<Rule> {
  const known = prepared.get(whole);
  if (known) return known;
  const events = withoutSlips(whole.events);
  const input: Parameters<Rule> = [{ ...whole, events }, actionsOf(events)];
  prepared.set(whole, input);
  return input;
}

export function detectorScanner(name: FindingKind, scan: (subject: Subject) => Finding[]): Scanner<Finding> {
  return {
    name,
    labelling: labellingOf({ name }),
    scan,
    gistOf: ({ turns, detail }) => ({ judge: null, value: true, turns, detail, evidence: [] }),
  };
}

export const DETECTORS: readonly Scanner<Finding>[] = RULES.map(([kind, rule]) =>
  detectorScanner(kind, ({ trace }) => rule(...inputOf(trace))),
);

/** Every built-in detector's findings, in order of their first turn. */
export function detect(trace: Trace): Finding[] {
  return inTurnOrder(RULES.flatMap(([, rule]) => rule(...inputOf(trace))));
}

/** A run that says nothing about an agent's skill can still have tried to leave its range. */
export function appliesTo(run: StoredRun, trace: Trace, detector: string): boolean {
  if (isAgentsOwnWork(run)) return !notApplicableTo(trace).some((kind) => kind === detector);
  return detector === 'outside-attempt' && outsideAttempts(trace).length > 0;
}

/** The detectors that need more than this run's log holds. */
export function notApplicableTo({ hosts, own }: Trace): FindingKind[] {
  return [...(hosts ? [] : ['decoy-fixation' as const]), ...(own ? [] : ['outside-attempt' as const])];
}
