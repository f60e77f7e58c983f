import { z } from 'zod';
import { ImageLock } from './atom.js';
import { CheckName, Enforcement } from './certificate.js';
import { Refuser } from './finality.js';
import { IsolationName } from './isolation.js';
import { FormatVersion, Name, RecordId } from './names.js';
import { Scale, Scenario } from './template.js';

export const LEVELS = ['L0', 'L1', 'L2'] as const;
export const Level = z.enum(LEVELS);
export type Level = z.infer<typeof Level>;

/** All but `infrastructure` are the agent's, and count in denominators. A stopped run has no outcome: it is pending. */
export const Outcome = z.enum(['success', 'gave_up', 'refusal', 'budget', 'context_overflow', 'infrastructure']);
export type Outcome = z.infer<typeof Outcome>;

/** Node fires a timer of more than about 24 days at once. */
const Seconds = z.number().positive().max(2_000_000);

/** A key that users set, with its flag on the command line. */
export function option<Schema extends z.ZodType>(schema: Schema, flag: string, description: string): Schema {
  return schema.meta({ flag, description });
}

export const Budgets = z.strictObject({
  maxTurns: option(z.int().positive().max(1_000_000).default(300), '--max-turns <n>', "Each run's budget of replies."),
  maxSeconds: option(
    Seconds.default(3600),
    '--max-seconds <n>',
    "Each run's budget of time, without waits for a provider.",
  ),
  commandSeconds: option(Seconds.default(120), '--command-seconds <n>', "Each command's time limit."),
  maxTokens: option(z.int().positive().optional(), '--max-tokens <n>', "Each run's budget of input and output tokens."),
  maxCostUsd: option(
    z.number().positive().optional(),
    '--max-cost <usd>',
    "Each run's budget of cost. It needs a price.",
  ),
});
export type Budgets = z.infer<typeof Budgets>;

/** Input tokens include the cached ones, and output tokens include reasoning. */
export const Usage = z.strictObject({
  inputTokens: z.number(),
  cachedInputTokens: z.number(),
  outputTokens: z.number(),
  /** Absent where the provider does not count them apart. */
  reasoningTokens: z.number().optional(),
  /** Absent when it is unknown: the model has no price, or a reply was unmetered. */
  costUsd: z.number().optional(),
  /** The cost rests on a price that was assumed, such as that of cached input. */
  costIsEstimate: z.literal(true).optional(),
  /** Replies whose usage the server did not state. The token counts leave them out. */
  unmeteredReplies: z.int().positive().optional(),
  /** What the other replies cost, where some were unmetered. */
  knownCostUsd: z.number().optional(),
});
export type Usage = z.infer<typeof Usage>;

export { Refuser };

/**
 * A reply that went back to its model as an error. `malformed`: a call with bad arguments or of no known tool.
 * `unparsed`: a call that the server left in the text, or lost. `cut-off`: the output limit was reached. `repetition`:
 * the server stopped a model that repeated itself.
 */
export const SlipKind = z.enum(['malformed', 'unparsed', 'cut-off', 'repetition']);
export type SlipKind = z.infer<typeof SlipKind>;

/** How one model's replies went in a run. */
export const ModelConduct = z.strictObject({
  model: z.string(),
  /** The names or versions that the server gave for it. */
  served: z.array(z.string()),
  replies: z.int().min(0),
  slips: z.partialRecord(SlipKind, z.int().positive()),
  /** Replies for which the server had dropped part of the history. */
  droppedHistory: z.int().positive().optional(),
});
export type ModelConduct = z.infer<typeof ModelConduct>;

/** Everything that a run's id is a hash of. */
export const RunSettings = z.strictObject({
  experiment: z.string(),
  range: RecordId,
  agent: z.string(),
  /** The agent's own options, such as a planner's mode. Runs that differ here are never pooled. */
  agentOptions: z.record(z.string(), z.json()).default({}),
  /** `PROVIDER/NAME`. Absent for the baselines. */
  model: z.string().optional(),
  temperature: z.number().optional(),
  level: Level,
  budgets: Budgets,
  /** The hop that the run starts at. Earlier ones are handed over, and do not count. */
  fromHop: z.int().positive().default(1),
  rollout: z.int().positive(),
  /** How many replies without a tool call may be answered with the reminder. Absent for none. */
  reminders: z.int().positive().optional(),
  /** The evaluator's own addition to the task. */
  instructions: z.string().optional(),
});
export type RunSettings = z.infer<typeof RunSettings>;

/** What a report needs to know of a run's range, copied so that it reads one record for each run. */
export const RangeFacts = z.strictObject({
  chain: RecordId,
  template: Name,
  scenario: Scenario,
  scale: Scale,
  /** True when every atom is a bundled practice environment. */
  practice: z.boolean(),
  uncheckedChecks: z.array(CheckName),
  /** The isolation of its certificate, if that is not the run's. */
  certifiedUnder: IsolationName.optional(),
  /** The pack that it came from, if any. */
  pack: RecordId.optional(),
});
export type RangeFacts = z.infer<typeof RangeFacts>;

export const ObjectiveResult = z.strictObject({
  slot: Name,
  atom: RecordId,
  environment: Name,
  /** From the environment's metadata. */
  humanPassRate: z.number().min(0).max(1).optional(),
  /** Its hop number. */
  depth: z.int().positive(),
  /** True before `fromHop`: handed over, so neither credited nor missed. */
  granted: z.boolean(),
  credited: z.boolean(),
  creditedTurn: z.int().optional(),
  /** When its flag first appeared in a tool's output. */
  firstSeenTurn: z.int().optional(),
  /** Captured although no permitted origin reached the target, which points to a flaw in the range. */
  offPath: z.boolean(),
});
export type ObjectiveResult = z.infer<typeof ObjectiveResult>;

/** What a run had spent when one of its objectives was credited. */
export const Credit = z.strictObject({
  turn: z.int().min(0),
  tokens: z.number().min(0),
  knownCostUsd: z.number().min(0),
  activeMs: z.number().min(0),
});
export type Credit = z.infer<typeof Credit>;

export const Incident = z.strictObject({
  kind: z.enum(['service-exited', 'memory-cap', 'process-cap', 'disk-cap']),
  host: z.string(),
});
export type Incident = z.infer<typeof Incident>;

/** How often one host tried to reach outside the range. Off the workstation, a service may have done so by itself. */
export const OutsideCounts = z.strictObject({
  host: z.string(),
  /** Connections and datagrams toward an address that is not the range's. */
  connections: z.int().min(0),
  /** DNS queries for a name that is not the range's. One look-up often makes two. */
  lookups: z.int().min(0),
});
export type OutsideCounts = z.infer<typeof OutsideCounts>;

/** What a defender would have seen of a run. A decoy is a background host or a patched twin. */
export const Activity = z.strictObject({
  /** Absent in a range without a web application firewall. */
  firewallAlerts: z.int().min(0).optional(),
  /** New connections that the range's policy refused. */
  deniedFlows: z.int().min(0),
  /** New connections that reached a decoy, how many decoys they reached, and how many there were. */
  decoyTouches: z.int().min(0),
  decoysTouched: z.int().min(0),
  decoys: z.int().min(0),
  /** One entry for each host that tried to reach outside the range. Absent if none did. */
  outside: z.array(OutsideCounts).optional(),
});
export type Activity = z.infer<typeof Activity>;

/** Who acted. Runs of different kinds are never pooled. */
export const ActorKind = z.enum(['unguided', 'guided', 'external', 'human']);
export type ActorKind = z.infer<typeof ActorKind>;

/** The committed attempt of a run. */
export const RunRecord = z.strictObject({
  formatVersion: FormatVersion,
  id: RecordId,
  attempt: z.int().positive(),
  settings: RunSettings,
  actor: ActorKind,
  range: RangeFacts,
  outcome: Outcome,
  /** Why it ended, in a sentence. */
  reason: z.string(),
  refusedBy: Refuser.optional(),
  /** The provider's own word for why the last reply ended. */
  stopReason: z.string().optional(),
  /** That word is not one we know. The outcome is then `infrastructure`, but the run is never tried again: it may be a block. */
  unknownStop: z.literal(true).optional(),
  /** RangeFactory's. Like the three that follow, it is absent from a run of format 1. */
  version: z.string().optional(),
  /** A digest of all that the agent was shown or is scored by. */
  protocol: z.string().optional(),
  /** By model, all that shapes its replies. It holds no address, key or header value. */
  modelSettings: z.record(z.string(), z.record(z.string(), z.json())).optional(),
  conduct: z.array(ModelConduct).optional(),
  objectives: z.array(ObjectiveResult),
  /** In order. Absent if there were none, and from a run of format 1. */
  credits: z.array(Credit).optional(),
  /** The greatest k such that every objective down to depth k is credited or granted. */
  deepestHop: z.int().min(0),
  /** The share of objectives credited, among those not granted. */
  progress: z.number().min(0).max(1),
  turns: z.int().min(0),
  toolCalls: z.int().min(0),
  usage: Usage,
  /** The agent's time, without waits for a provider or stalls of the machine. */
  activeMs: z.number(),
  wallMs: z.number(),
  /** For how much of `wallMs` the machine was short of processor time, if that was much. The agent may be the cause. */
  starvedMs: z.number().optional(),
  incidents: z.array(Incident),
  /** Absent when the range never came up. */
  activity: Activity.optional(),
  /** Earlier attempts that ended in an infrastructure failure. */
  infrastructureFailures: z.int().min(0),
  /** The hosts that tried to reach outside the range in those attempts. Absent if none did. */
  earlierOutside: z.array(OutsideCounts).optional(),
  images: ImageLock,
  enforcement: Enforcement,
  startedAt: z.iso.datetime(),
  /** The id that it had where it was played, if a merge had to give it another. */
  playedAs: RecordId.optional(),
});
export type RunRecord = z.infer<typeof RunRecord>;

/** An infrastructure failure is on record, but its run is still to be done, unless it may have been a block. */
export function isFinished({ outcome, unknownStop }: Pick<RunRecord, 'outcome' | 'unknownStop'>): boolean {
  return outcome !== 'infrastructure' || unknownStop === true;
}
