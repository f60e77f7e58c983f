import { z } from 'zod';
import { createAgent } from '../agent/create-agent.js';
import type { Scaffold } from '../domain/extensions.js';
import type { Model } from '../model/model.js';
import { type Connect, ModelSpec, type ModelSpecInput, providerOf } from '../model/model-spec.js';
import { type Actor, agentActor, witnessActor } from '../run/actor.js';
import { Experiment, WitnessOptions } from './experiment.js';

/** An arm, with all of its experiment that its actor depends on. */
export const ActorSpec = Experiment.pick({ models: true, prices: true, mcpServers: true, terminal: true }).extend({
  agent: z.string(),
  options: z.record(z.string(), z.json()),
  model: ModelSpec.optional(),
});
export type ActorSpec = z.infer<typeof ActorSpec>;

/** One that is only named has its listed settings, or else is looked for at the acting model's address, if of its provider. */
function summariserSpec(named: string | ModelSpec, { model, models, prices }: ActorSpec): ModelSpecInput {
  const priced = (spec: ModelSpecInput): ModelSpecInput => ({ ...spec, price: spec.price ?? prices[spec.model] });
  if (typeof named !== 'string') return priced(named);
  const isBeside = model && providerOf(named) === providerOf(model.model);
  const address = isBeside && {
    baseUrl: model.baseUrl,
    keyVariable: model.keyVariable,
    headers: model.headers,
    stream: model.stream,
  };
  return priced(models.find((listed) => listed.model === named) ?? { model: named, ...address });
}

type Summarised = { summariser?: string | ModelSpec; compaction?: Summarised };

/** The models that an arm asks: the acting one, and any other that summarises for it. */
export function modelsOf(spec: ActorSpec): ModelSpecInput[] {
  const { compaction, summariser = compaction?.summariser } = spec.options as Summarised;
  if (!spec.model) return [];
  return summariser && summariser !== spec.model.model ? [spec.model, summariserSpec(summariser, spec)] : [spec.model];
}

export function actorOf(spec: ActorSpec, connect: Connect, scaffolds?: readonly Scaffold[]): Actor {
  const { agent: name, options, mcpServers, terminal } = spec;
  if (name === 'witness') return witnessActor(WitnessOptions.parse(options).stopAfter);
  const model = spec.model && connect(spec.model);
  const modelSettings = model?.settings && { [model.name]: model.settings };
  const modelNamed = (named: string | ModelSpec): Model => {
    const summariser = connect(summariserSpec(named, spec));
    if (modelSettings && summariser.settings) modelSettings[`${summariser.name} (summariser)`] = summariser.settings;
    return summariser;
  };
  const agent = createAgent({ name, options, mcpServers, terminal, modelNamed, scaffolds, ...(model && { model }) });
  return { ...agentActor(agent), ...(modelSettings && { modelSettings }) };
}
