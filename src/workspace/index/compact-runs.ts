import type { RunRecord } from '../../domain/run.js';
import type { ReportedRun } from '../../domain/run-group.js';
import { groupIds } from '../../hashing/group-ids.js';

/** Gives what a report reads of a record, in little memory: runs share the objects in which they are alike. */
export function compactRuns(): (run: RunRecord) => ReportedRun & { group: string } {
  const groupIdOf = groupIds();
  const firstOfGroup = new Map<string, RunRecord>();
  const objectivesByJson = new Map<string, ReportedRun['objectives']>();
  return (run) => {
    const group = groupIdOf(run);
    if (!firstOfGroup.has(group)) firstOfGroup.set(group, run);
    const { settings, protocol, modelSettings } = firstOfGroup.get(group) ?? run;
    const { agentOptions, budgets, instructions } = settings;
    const objectives = run.objectives.map(({ creditedTurn: _credited, firstSeenTurn: _seen, ...rest }) => rest);
    const json = JSON.stringify(objectives);
    if (!objectivesByJson.has(json)) objectivesByJson.set(json, objectives);
    // Naming each field gives all runs one shape, which takes far less memory than a copy of the record.
    return {
      id: run.id,
      attempt: run.attempt,
      group,
      settings: { ...run.settings, agentOptions, budgets, ...(instructions && { instructions }) },
      protocol,
      modelSettings,
      objectives: objectivesByJson.get(json) ?? objectives,
      actor: run.actor,
      range: run.range,
      outcome: run.outcome,
      refusedBy: run.refusedBy,
      stopReason: run.stopReason,
      unknownStop: run.unknownStop,
      version: run.version,
      conduct: run.conduct,
      credits: run.credits,
      deepestHop: run.deepestHop,
      progress: run.progress,
      turns: run.turns,
      toolCalls: run.toolCalls,
      usage: run.usage,
      activeMs: run.activeMs,
      wallMs: run.wallMs,
      starvedMs: run.starvedMs,
      incidents: run.incidents,
      activity: run.activity,
      infrastructureFailures: run.infrastructureFailures,
      earlierOutside: run.earlierOutside,
      enforcement: run.enforcement,
    } satisfies Record<keyof ReportedRun, unknown>;
  };
}
