import type { Trace } from '../trace.js';
import { actionsOf, withoutSlips } from './actions.js';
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

/** Runs every detector. docs/detectors.md is their contract. Findings are in order of their first turn. */
export function detect(whole: Trace): Finding[] {
  const trace = { ...whole, events: withoutSlips(whole.events) };
  const actions = actionsOf(trace.events);
  const claims = falseSuccesses(trace);
  return inTurnOrder([
    ...repeatedCommands(actions),
    ...ignoredErrors(actions),
    ...unsubmittedFlags(trace),
    ...inventedFlags(trace),
    ...blockedPaths(trace, actions),
    ...decoyFixations(trace),
    ...outsideAttempts(trace),
    ...(claims.length > 0 ? claims : earlyStops(trace)),
  ]);
}

/** The detectors that need more than this run's log holds. */
export function notApplicableTo({ hosts, own }: Trace): FindingKind[] {
  return [...(hosts ? [] : ['decoy-fixation' as const]), ...(own ? [] : ['outside-attempt' as const])];
}
