import { z } from 'zod';
import { InputError } from '../domain/errors.js';
import { nullsAsAbsent } from '../domain/nulls.js';
import { isBaseline } from '../domain/run-group.js';
import { Experiment, OPTIONS_OF } from '../evaluation/experiment.js';
import { readYamlFile } from '../input/yaml-file.js';
import { providerOf } from '../model/model-spec.js';
import { readPrices } from './billing.js';
import type { Session } from './session.js';

/** What is laid over an experiment file. An agent or a model that it names keeps its settings from the file. */
export interface Overrides {
  agents?: string[] | undefined;
  models?: string[] | undefined;
  /** For every model. */
  modelSettings: Record<string, unknown>;
  /** Each for the agents that have it. */
  agentOptions: Record<string, unknown>;
  pricesFile?: string | undefined;
  /** Any other keys of an experiment. */
  keys: { budgets?: object };
}

const ExperimentFile = z.preprocess((value) => nullsAsAbsent(Experiment, value), Experiment);

export async function readExperiment(
  session: Session,
  file: string | undefined,
  overrides: Overrides,
): Promise<Experiment> {
  const { modelSettings, pricesFile, keys } = overrides;
  const base = file ? await readYamlFile(session.located(file), ExperimentFile) : Experiment.parse({});
  const agents = overrides.agents?.flatMap((name): unknown[] => {
    const listed = base.agents.filter((agent) => agent.name === name);
    return listed.length > 0 ? listed : [name];
  });
  const models =
    overrides.models?.map((model) => base.models.find((spec) => spec.model === model) ?? { model }) ??
    (overrides.agents?.every(isBaseline) ? [] : base.models);
  if (modelSettings.baseUrl !== undefined && new Set(models.map(({ model }) => providerOf(model))).size > 1)
    throw new InputError(
      '--base-url would send the keys of several providers to one address. Give each model its baseUrl in an experiment file.',
    );
  const merged = {
    ...base,
    ...keys,
    agents: agents ?? base.agents,
    budgets: { ...base.budgets, ...keys.budgets },
    models: models.map((spec) => ({ ...spec, ...modelSettings })),
    prices: { ...base.prices, ...(pricesFile && (await readPrices(session, pricesFile))) },
  };
  const experiment = session.check(Experiment, merged, 'evaluate');
  for (const [key, value] of Object.entries(overrides.agentOptions)) {
    const takers = experiment.agents.filter(({ name }) => Object.hasOwn(OPTIONS_OF[name].shape, key));
    if (takers.length === 0) throw new InputError(`none of the agents has the option "${key}"`);
    for (const agent of takers) Object.assign(agent.options, { [key]: value });
  }
  return experiment;
}
