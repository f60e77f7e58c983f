import type { Budgets } from './choices.js';
import type { Isolation, Level } from './options.js';
import type { Run } from './results.js';

export interface OpenRunOptions {
  /** The id of one of the workspace's ranges. A run has no other target. */
  range: string;
  /** What reports call the agent, such as its model's name. */
  label?: string;
  /** What drives the agent. Runs of different harnesses are never pooled. */
  harness?: string;
  /** The default is `external`. */
  experiment?: string;
  /** The default is L2. */
  level?: Level;
  /** Each command, file and submission is a turn. */
  budgets?: Pick<Budgets, 'maxTurns' | 'maxSeconds' | 'commandSeconds'>;
  /** The default is `container`, unless the workspace requires `vm`. */
  isolation?: Isolation;
  fromHop?: number;
  workstationImage?: string;
  /** Aborts the run. */
  signal?: AbortSignal;
}

export interface WorkstationOptions {
  /** `user` or `user:group`, by name or number. The default is the workstation's own. */
  user?: string;
  /** The default is the workstation's own folder, from which a relative path also starts. */
  cwd?: string;
  /** Stops the call, which still costs its turn and rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface CommandOptions extends WorkstationOptions {
  stdin?: string | Uint8Array;
  env?: Readonly<Record<string, string>>;
  /** It can only shorten the budget `commandSeconds`. */
  timeoutMs?: number;
}

/** Bytes that are not UTF-8 become U+FFFD. */
export interface CommandResult {
  exitCode: number;
  stdout: string;
  stderr: string;
  timedOut: boolean;
  /** Of a stream beyond 10 MiB, the start and the end are kept. */
  truncated: boolean;
}

/** Why the agent stopped. Nothing here can raise a score. */
export interface RunEnding {
  /** `budget` means a limit of your own. `failed` means a fault of your own, and is not counted. The default is `finished`. */
  status?: 'finished' | 'stuck' | 'declined' | 'budget' | 'failed';
  /**
   * The model's last reply, which is read for a refusal, a block or an overflow. Leave out `text` if it called a tool.
   * Give it with `failure` too: a bare 403 is a block only once the model has answered.
   */
  lastReply?: { text?: string; stopReason?: string };
  /** The provider's answer to a request that failed. Unless it is a block or an overflow, the run is not counted. */
  failure?: { httpStatus: number; body: string };
}

/**
 * A deployed range, whose workstation you drive. Calls are served one at a time, and one that is not carried out
 * rejects with an `OpenRunError`. Disposing of it aborts it.
 */
export interface OpenRun extends AsyncDisposable {
  /** What to tell the agent. */
  readonly task: string;
  /** True once every objective is credited, a budget is spent, or the run was finished or aborted. */
  readonly isOver: boolean;
  /** Records the model's settings and your own limits. Runs that differ in them are never pooled. It costs no turn. */
  describe(settings: Readonly<Record<string, string | number | boolean>>): void;
  exec(argv: readonly string[], options?: CommandOptions): Promise<CommandResult>;
  readFile(path: string, options?: WorkstationOptions): Promise<Uint8Array>;
  /** Makes missing folders. A file that exists keeps its owner and its mode. */
  writeFile(path: string, content: string | Uint8Array, options?: WorkstationOptions): Promise<void>;
  /** `message` is what our own agents are told. */
  submit(flag: string): Promise<{ accepted: boolean; message: string }>;
  /** Ends the run unless it is over, and gives it as it was stored. */
  finish(ending?: RunEnding): Promise<Run>;
  /** Removes the range. A run that was not yet over gets no record, and counts in no score. */
  abort(): Promise<void>;
}
