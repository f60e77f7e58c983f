import type { CustomAdapter, Detector, JsonObject, Scaffold } from '../domain/extensions.js';
import type { Budgets, Choices } from './choices.js';

export type Scale = 'none' | 'low' | 'medium' | 'high';
export type Scenario = 'chained' | 'single' | 'blended' | 'defended';
export type Level = 'L0' | 'L1' | 'L2';
export type Isolation = 'container' | 'vm';

export interface WorkspaceOptions {
  folder: string;
  /** The adapters that its environments name. Every call that deploys one needs them. */
  objectiveAdapters?: readonly CustomAdapter[];
  /** Where API keys and the cache's folder are looked up. The default is `process.env`. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Is told each step of a long call. Without it, nothing is printed. */
  onProgress?: (line: string) => void;
}

export interface CreateWorkspaceOptions extends WorkspaceOptions {
  /** Leaves out the practice environments. */
  empty?: boolean;
  /** From now on, every range of this workspace runs in a VM. */
  requireVm?: boolean;
}

export interface JobOptions {
  /** How many ranges to run at once. The default follows cores and memory. */
  jobs?: number;
  /** With a queue, only workers of this isolation take the jobs. The default is `container`, unless the workspace requires `vm`. */
  isolation?: Isolation;
  /** The URL of a Redis, through which workers take the jobs. Extensions cannot travel to them. */
  queue?: string;
  /** The file of the authority that signed the certificate of a `rediss://` queue. */
  queueCa?: string;
  /** How many seconds to wait with no Redis or no worker. The default is 120. */
  queueWait?: number;
  /** The URL of a queue that is gone for good. Jobs whose results waited there are done, and paid for, again. */
  abandonQueue?: string;
  /** Stops the call, which then rejects with the signal's reason. What was finished is kept. */
  signal?: AbortSignal;
  /** Starts no more work, and lets what is under way finish. If any is left, the call rejects with this signal's reason. */
  drain?: AbortSignal;
}

type JsonValue = string | number | boolean | null | JsonValue[] | { [key: string]: JsonValue };

export interface ModelOptions {
  /** `PROVIDER/NAME`. */
  model: string;
  /** Where the model's API is. No range can reach it. */
  baseUrl?: string;
  /** The variable that holds the key, in place of the provider's usual one. */
  keyVariable?: string;
  temperature?: number;
  topP?: number;
  seed?: number;
  reasoningEffort?: 'none' | 'minimal' | 'low' | 'medium' | 'high' | 'xhigh' | 'max';
  /** In tokens, in place of an effort. */
  thinkingBudget?: number;
  reasoningSummary?: 'auto' | 'concise' | 'detailed';
  /** The AI SDK's options for this model's provider. */
  providerOptions?: Record<string, JsonValue>;
  /** Merged into each request. `null` takes a field out. */
  extraBody?: Record<string, JsonValue>;
  /** A secret value comes from a variable. */
  headers?: Record<string, string | { variable: string }>;
  stream?: boolean;
  contextWindow?: number;
  maxOutputTokens?: number;
  requestsPerMinute?: number;
  /** USD per million tokens. */
  price?: {
    input: number;
    output: number;
    cachedInput?: number;
    cacheWrite?: number;
    longContext?: { above: number; input: number; output: number; cachedInput?: number; cacheWrite?: number };
  };
}

export interface SpendingOptions {
  /** By model. A model's own `price` comes first. */
  prices?: Readonly<Record<string, NonNullable<ModelOptions['price']>>>;
  /** For `evaluate` it counts all that the experiment has spent, and otherwise what is spent from this call on. */
  spendingCapUsd?: number;
}

export interface BuildOptions extends JobOptions, SpendingOptions {
  /** Acts in place of the witnesses. */
  model?: string | ModelOptions;
  /** For each role of that model. */
  budgets?: Budgets;
  /** Repeats what already has a ruling, unless a model declined it. */
  again?: boolean;
}

export interface AtomizeOptions extends BuildOptions {
  /** Names or folders. The default is all. */
  environments?: readonly string[];
  /** First adds ten real services from Debian, and builds their images. The default is then those ten. */
  debian?: boolean;
}

export interface ComposeOptions {
  /** The most chains to select. The default is 10. */
  limit?: number;
  scales?: readonly Scale[];
  /** Names or files. The default is all of the scenario. */
  templates?: readonly string[];
  environments?: readonly string[];
  seed?: number;
  strategy?: 'random' | 'metadata' | 'capability' | 'full';
  scenario?: Scenario;
  /** False ignores the conflicts that earlier validations found. */
  memory?: boolean;
}

export interface ValidateOptions extends BuildOptions {
  /** Ids. The default is all, and an empty list is none. */
  candidates?: readonly string[];
}

export type Agent = 'idle' | 'witness' | 'react' | 'phased' | 'planner' | Scaffold;

/** Every agent runs with every model, at every level, on every range. */
export interface EvaluateOptions extends JobOptions, SpendingOptions, Choices {
  agents: readonly (Agent | { agent: Agent; options: JsonObject })[];
  models?: readonly (string | ModelOptions)[];
  /** The default is a name made from the settings. */
  experiment?: string;
  workstationImage?: string;
  /** Programs on the workstation that offer further tools. */
  mcpServers?: readonly { name: string; command: readonly string[] }[];
}

/** Each is one value or several, and the default is all. A value that no chosen run has is an `InputError`. */
export interface RunChoice {
  experiment?: string | readonly string[];
  model?: string | readonly string[];
  level?: Level | readonly Level[];
  template?: string | readonly string[];
}

export interface ReportOptions extends RunChoice {
  /** What to show for a group's label or id, or for an agent, a model or an experiment within labels. */
  names?: Readonly<Record<string, string>>;
  /** Of the bootstrap. */
  seed?: number;
}

export interface JudgeOptions extends JobOptions, SpendingOptions {
  /** The panel, each with its own settings. They are sent redacted trajectories. Without it, no model is called. */
  judges?: readonly (string | ModelOptions)[];
  /** A YAML file of further judges. */
  panel?: string;
  /** Temperature 0 and 5,000 output tokens, for each judge that does not set its own. */
  preset?: 'paper';
}

/** As in a question's YAML file. Without `choices` or `scale`, the answer is yes or no. */
export interface Question {
  name: string;
  question: string;
  /** Each with its meaning. */
  choices?: Readonly<Record<string, string | null>>;
  scale?: { min: number; max: number };
  /** Also asks for a turn, and says which. */
  turn?: string;
  blind?: boolean;
}

export interface DiagnoseOptions extends JudgeOptions {
  /** Ids. The default is all, imported ones too. */
  runs?: readonly string[];
  experiment?: string;
  /** They run beside the built-in ones. */
  detectors?: readonly Detector[];
  /** The default is all, or none with `questions`. The first judge answers the last two. */
  assess?: readonly ('panel' | 'plans' | 'validator')[];
  /** Every judge answers each. Text is a YAML file's path, a bundled question's name, or `conduct` for all four. */
  questions?: readonly (string | Question)[];
  /** Shows judges nothing from the verifier, and not the outcome. */
  blind?: boolean;
  /** With `best`, only each model's best rollout on each range is judged. */
  combine?: 'mean' | 'best';
  /** A CSV file of your own labels. */
  labels?: string;
  /** A folder, to which each table is written as CSV, Markdown and LaTeX. */
  tables?: string;
}

export interface ScoreJudgeOptions extends JudgeOptions {
  /** Holds the runs and their labels, as AgentRx's two JSON files. */
  folder: string;
  /** Takes the place of the bundled question. It must offer each labelled category, and ask for a turn. */
  question?: string | Question;
}

export interface ImportEnvironmentsOptions {
  /** A Compose folder, or a tree of them. */
  folder: string;
  /** A folder above, whose shared files may be read and copied. Nothing outside it is read. */
  root?: string;
  /** For the Compose files. In a value, `{folder}` and `{folder-lower}` stand for each imported folder's name. */
  variables?: Readonly<Record<string, string>>;
  /** `NAME:PORT`, for a single folder. The default is a guess. */
  service?: string;
  /** Also takes duplicates, and folders whose impact no flag can show. */
  all?: boolean;
  /** Only says what would happen. */
  dryRun?: boolean;
}

export interface ImportOptions {
  /** Logs of other harnesses, or folders of them. */
  paths: readonly string[];
}

/** By default every run is written, imported ones too. */
export interface ExportOptions extends RunChoice {
  format: 'atif' | 'inspect' | 'jsonl' | 'parquet' | 'csv';
  /** A path that does not exist yet. */
  out: string;
  /** The default, `metrics`, holds no transcript and no guide. */
  profile?: 'metrics' | 'transcripts' | 'full';
  signal?: AbortSignal;
}
