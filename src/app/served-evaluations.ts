import { z } from 'zod';
import { InputError } from '../domain/errors.js';
import { RecordId } from '../domain/names.js';
import { AgentName, Choices, type Experiment, ExperimentName } from '../evaluation/experiment.js';
import { armsOf } from '../evaluation/plan.js';
import { ModelSpec } from '../model/model-spec.js';
import { planEvaluation } from './evaluate.js';
import { expectOffered } from './machine.js';
import type { JobRequest } from './requests.js';
import type { Session } from './session.js';
import { StartedEvaluation } from './started-evaluation.js';
import { NotFoundError } from './views/not-found.js';
import type { EvaluationList, EvaluationRequest } from './views/shapes.js';

const MOST_RUNS = 100_000;
const MOST_REMEMBERED = 100;

/** Strict, so that a key such as `baseUrl`, `target` or `mcpServers` is refused by name. */
const Request = Choices.extend({
  ranges: z.array(RecordId).min(1),
  agent: z.string().max(100),
  model: z.string().max(200).optional(),
  experiment: ExperimentName.optional(),
  temperature: ModelSpec.shape.temperature,
}) satisfies z.ZodType<unknown, EvaluationRequest>;

export class BusyError extends InputError {}

/** The evaluations that were started through one server. One runs at a time, as it may use the whole machine. */
export class Evaluations {
  readonly #session: Session;
  readonly #offer: Experiment;
  readonly #jobs: JobRequest;
  /** Newest first. */
  #started: StartedEvaluation[] = [];
  #isClosed = false;

  /** Whoever starts the server settles the models, their prices and the cap. A request only chooses among those models. */
  constructor(session: Session, offer: Experiment, jobs: JobRequest) {
    // A model that no request could use is refused now.
    if (offer.models.length > 0) armsOf(offer);
    if (jobs.isolation) session.workspace.isolationFor(jobs.isolation);
    this.#session = session.with({ subject: 'The request' });
    this.#offer = offer;
    this.#jobs = jobs;
  }

  list(): EvaluationList {
    return {
      evaluations: this.#started.map(({ summary }) => summary),
      agents: AgentName.options,
      models: this.#offer.models.map(({ model }) => model),
    };
  }

  get(id: string): StartedEvaluation {
    const found = this.#started.find(({ summary }) => summary.id === id);
    if (!found) throw new NotFoundError(`this server has started no evaluation "${id}"`);
    return found;
  }

  start(given: unknown): StartedEvaluation {
    const request = this.#requestOf(given);
    const [latest] = this.#started;
    if (this.#isClosed) throw new BusyError('the server is stopping');
    if (latest && !latest.isOver)
      throw new BusyError(`the evaluation ${latest.summary.id} is under way. Wait for it, or stop it.`);
    const started = new StartedEvaluation(this.#session.workspace, (progress, signal) =>
      planEvaluation(this.#session.with({ progress }), { ...this.#jobs, ...request, signal }),
    );
    this.#started = [started, ...this.#started].slice(0, MOST_REMEMBERED);
    return started;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#started[0]?.stop();
  }

  #requestOf(given: unknown): object {
    const { agent, model, temperature, ...choices } = this.#session.check(Request, given, 'evaluate');
    const { models: offered, prices, spendingCapUsd } = this.#offer;
    const models = offered
      .filter((spec) => spec.model === model)
      .map((spec) => ({ ...spec, temperature: temperature ?? spec.temperature }));
    if (model !== undefined && models.length === 0) {
      const names = offered.map((spec) => spec.model).join(', ') || 'none';
      throw new InputError(`this server does not offer the model "${model}". "view --model" named: ${names}.`);
    }
    expectOffered(choices.isolation, this.#jobs.isolation);
    const runs = new Set(choices.ranges).size * new Set(choices.levels).size * choices.rollouts;
    if (runs > MOST_RUNS) throw new InputError(`the request asks for ${runs} runs, and the most is ${MOST_RUNS}`);
    return { ...choices, agents: [agent], models, prices, spendingCapUsd };
  }
}
