import type { z } from 'zod';
import { whyUnsolvable } from '../domain/candidate.js';
import { InputError } from '../domain/errors.js';
import type { ExperimentPlan } from '../domain/experiment-plan.js';
import { unlessContainer } from '../domain/isolation.js';
import { FORMAT_VERSION, firstDuplicate } from '../domain/names.js';
import type { RunSettings } from '../domain/run.js';
import { isBaseline } from '../domain/run-group.js';
import { SCALES } from '../domain/template.js';
import { canonicalJson, contentId } from '../hashing/content-id.js';
import { parseSettings } from '../input/parse-settings.js';
import { checkModel } from '../model/check-settings.js';
import { ModelSpec, statedSettings } from '../model/model-spec.js';
import { counted } from '../text/printable.js';
import type { OnDamage } from '../workspace/damage.js';
import type { Workspace } from '../workspace/workspace.js';
import { type AgentName, type Experiment, OPTIONS_OF } from './experiment.js';
import { chainsOf, plannedGroups } from './planned-groups.js';
import { type Range, selectRanges } from './select-ranges.js';
import { storeRequest } from './stored-request.js';

type JsonRecord = RunSettings['agentOptions'];

/** An agent with its options, on one model. */
export interface Arm {
  agent: AgentName;
  options: JsonRecord;
  model?: ModelSpec;
}

export interface PlannedRun {
  id: string;
  settings: RunSettings;
  range: Range;
  arm: Arm;
}

export interface Plan {
  name: string;
  experiment: Experiment;
  /** In the order in which they are to start. */
  runs: PlannedRun[];
  record: ExperimentPlan;
  /** Planning these gives its runs again, even once the workspace has other ranges. */
  parts: Experiment[];
}

export const runIdOf = (settings: RunSettings): string => contentId('run', settings);

const asJson = (value: object): JsonRecord => JSON.parse(JSON.stringify(value));

/** An arm's options as records state them. A summariser among them keeps its settings, but no address, key or price. */
export function statedOptions({ options }: Arm): JsonRecord {
  const stated = (key: string, value: unknown): unknown => {
    const spec = key === 'summariser' && typeof value === 'object' ? ModelSpec.safeParse(value).data : undefined;
    return spec ? { model: spec.model, ...statedSettings(spec) } : value;
  };
  return JSON.parse(JSON.stringify(options, stated));
}

export function armsOf({ agents, models, prices }: Experiment): Arm[] {
  if (agents.length === 0) throw new InputError('name an agent, with --agent or in an experiment file');
  const repeated = firstDuplicate(models.map(({ model }) => model));
  if (repeated) throw new InputError(`the model ${repeated} is named twice`);
  if (models.length > 0 && agents.every(({ name }) => isBaseline(name)))
    throw new InputError('idle and witness use no model. Add an agent such as react.');
  for (const model of models) checkModel(model);

  const arms = agents.flatMap(({ name: agent, options: given }): Arm[] => {
    const options = asJson(parseSettings(OPTIONS_OF[agent] as z.ZodType<object>, given, `Options of ${agent}`));
    if (isBaseline(agent)) return [{ agent, options }];
    if (models.length === 0) throw new InputError(`the agent ${agent} needs --model PROVIDER/NAME`);
    return models.map((model) => ({ agent, options, model: { ...model, price: model.price ?? prices[model.model] } }));
  });
  return [...new Map(arms.map((arm) => [canonicalJson(arm), arm])).values()];
}

/** What changes the meaning of a score. Prices, rate limits and addresses do not, and may change between commands. */
function frozenOf(experiment: Experiment): JsonRecord {
  const { budgets, fromHop, workstationImage, mcpServers, models, reminders, instructions } = experiment;
  const { design, seed, scales, stopWithin, rollouts } = experiment;
  const ofModels = models.map((spec) => [`the settings of ${spec.model}`, statedSettings(spec)]);
  return asJson({
    'the reminders': reminders || undefined,
    'the added instructions': instructions,
    'the terminal': experiment.terminal || undefined,
    'the isolation': unlessContainer(experiment.isolation),
    'the design':
      design === 'one-scale'
        ? { design, seed, scales: SCALES.filter((one) => scales?.includes(one) ?? true) }
        : undefined,
    'the stopping rule': stopWithin && { stopWithin, seed, rollouts },
    'the budgets': budgets,
    'the starting hop': fromHop,
    "the workstation's image": workstationImage ?? null,
    'the MCP servers': mcpServers,
    ...Object.fromEntries(ofModels),
  });
}

/** Unless the ranges and the number of rollouts are frozen, asking for more of either adds to the same experiment. */
function nameFor(frozen: JsonRecord, arms: readonly Arm[]): string {
  const matrix = arms
    .map((arm) => canonicalJson([arm.agent, statedOptions(arm), arm.model?.model, arm.model?.baseUrl]))
    .sort();
  const agents = [...new Set(arms.map(({ agent }) => agent))].sort().join('-');
  return contentId(agents, [matrix, frozen]).slice(0, -6);
}

/** These are frozen as absent too. They are stored only when given, so that they leave other experiments' names alone. */
const UNLESS_GIVEN = {
  'the reminders': 0,
  'the added instructions': null,
  'the terminal': false,
  'the isolation': 'container',
  'the design': 'every-scale',
  'the stopping rule': null,
};

/** More ranges would change a sequence whose results have been seen. */
function frozenRangesOf({ stopWithin }: Experiment, ranges: readonly Range[]): JsonRecord {
  if (stopWithin === undefined) return {};
  const ids = ranges.map(({ candidate }) => candidate.id).sort();
  return { 'the ranges of its stopping rule': `${counted(ids.length, 'range')} (${contentId('digest', ids)})` };
}

/** The first setting on which two plans disagree, which keeps them from being of one experiment. */
export function frozenConflict(
  given: JsonRecord,
  earlier: JsonRecord,
): { setting: string; was: string; is: string } | undefined {
  const frozen: JsonRecord = { ...UNLESS_GIVEN, ...given };
  for (const [setting, was] of Object.entries({ ...UNLESS_GIVEN, ...earlier })) {
    if (setting in frozen && canonicalJson(frozen[setting]) !== canonicalJson(was))
      return { setting, was: JSON.stringify(was), is: JSON.stringify(frozen[setting]) };
  }
  return undefined;
}

function expectUnchanged(name: string, given: JsonRecord, workspace: Workspace): void {
  for (const earlier of workspace.plans.all()) {
    const conflict = earlier.experiment === name && frozenConflict(given, earlier.frozen);
    if (!conflict) continue;
    throw new InputError(
      `the experiment "${name}" has ${conflict.setting} frozen as ${conflict.was}, not ${conflict.is}. Use those, or another name.`,
    );
  }
}

/** Checks the frozen settings again, since another command may have begun the experiment after this one planned it. */
export function storePlan({ name, record, parts }: Plan, workspace: Workspace): Promise<void> {
  return workspace.plans.exclusively(async () => {
    expectUnchanged(name, record.frozen, workspace);
    if (!workspace.plans.has(record.id)) await workspace.plans.commit(record);
    await storeRequest(record.id, parts, workspace);
  });
}

function expectSubtasks(arms: readonly Arm[], ranges: readonly Range[]): void {
  const bare = ranges.find(({ candidate }) => !candidate.template.milestones);
  if (bare && arms.some(({ options }) => options.mode === 'predefined' && !options.subtasks))
    throw new InputError(
      `the predefined mode needs the option "subtasks", since ${bare.candidate.id} has no milestones`,
    );
}

function expectWitnesses(ranges: readonly Range[], workspace: Workspace): void {
  for (const { candidate } of ranges.filter(({ certificate }) => certificate.pack)) {
    const reason = whyUnsolvable(workspace.bind(candidate));
    if (reason) throw new InputError(`the agent witness cannot play: ${reason}`);
  }
}

/**
 * Lists an experiment's runs. It stores nothing, and needs no key and no sandbox. `resumed` is the stored plan that it
 * goes on with, which may have lost some of its ranges.
 */
export function planExperiment(
  asked: Experiment,
  workspace: Workspace,
  onDamage?: OnDamage,
  resumed?: ExperimentPlan,
): Plan {
  const experiment = { ...asked, isolation: workspace.isolationFor(asked.isolation) };
  const { budgets, fromHop, workstationImage, mcpServers, rollouts, reminders, instructions } = experiment;
  const arms = armsOf(experiment);
  // A changed setting is named before the ranges that it may leave none of.
  if (experiment.name !== undefined) expectUnchanged(experiment.name, frozenOf(experiment), workspace);
  const ranges = selectRanges(experiment, workspace, onDamage);
  const frozen = resumed?.frozen ?? { ...frozenOf(experiment), ...frozenRangesOf(experiment, ranges) };
  const name = experiment.name ?? nameFor(frozen, arms);
  expectUnchanged(name, frozen, workspace);
  expectSubtasks(arms, ranges);
  if (arms.some(({ agent }) => agent === 'witness')) expectWitnesses(ranges, workspace);

  const matrix: PlannedRun[] = [];
  for (let rollout = 1; rollout <= rollouts; rollout++) {
    for (const range of ranges) {
      for (const level of new Set(experiment.levels)) {
        for (const arm of arms) {
          const { agent, model } = arm;
          const agentOptions = asJson({
            ...statedOptions(arm),
            workstationImage,
            mcpServers: model && mcpServers.length > 0 ? mcpServers : undefined,
            terminal: (model && experiment.terminal) || undefined,
          });
          const settings = {
            experiment: name,
            range: range.candidate.id,
            agent,
            agentOptions,
            model: model?.model,
            temperature: model?.temperature,
            level,
            budgets,
            fromHop,
            rollout,
            ...(model && reminders > 0 && { reminders }),
            ...(model && instructions !== undefined && { instructions }),
          };
          matrix.push({ id: runIdOf(settings), settings, range, arm });
        }
      }
    }
  }
  const { stopWithin: within } = experiment;
  // A chain tells a stopping rule little until all its rollouts are in.
  const runs = within === undefined ? matrix : chainsOf(matrix).flat();
  const idsOf = (own: readonly PlannedRun[]): string[] => own.map(({ id }) => id);
  const ids = idsOf(runs);
  const stopping = within && {
    stopping: { within, sequences: plannedGroups(runs, workspace).map(({ chains }) => chains.map(idsOf)) },
  };
  return {
    name,
    experiment,
    runs,
    parts: [{ ...experiment, name, ranges: ranges.map(({ candidate }) => candidate.id), sample: undefined }],
    record: {
      formatVersion: FORMAT_VERSION,
      id: contentId('plan', [name, ids]),
      experiment: name,
      frozen,
      runs: ids,
      ...stopping,
    },
  };
}
