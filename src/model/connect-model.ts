import { InfrastructureError } from '../domain/errors.js';
import type { Usage } from '../domain/run.js';
import { spentBy } from '../domain/spending.js';
import { canonicalJson } from '../hashing/content-id.js';
import { checkModel } from './check-settings.js';
import { type Clock, systemClock } from './clock.js';
import { credentialsOf } from './credentials.js';
import { httpPoster } from './http-poster.js';
import { type Model, ModelAccessError, type ModelReply, type ModelRequest, RejectedRequestError } from './model.js';
import type { Connect, ModelSpecInput } from './model-spec.js';
import { faultOfProviderOptions } from './provider-options.js';
import { readExchange } from './read-exchange.js';
import { RequestGate } from './request-gate.js';
import { toSdkCall } from './sdk-call.js';
import { type Route, sendRequest } from './send-request.js';
import { addUsage, NO_USAGE } from './usage.js';

export interface ConnectOptions {
  /** Where keys, headers' values and a proxy are looked up. The process's own environment is never read. */
  env: Readonly<Record<string, string | undefined>>;
  /** Told once of each setting that the model ignores, such as a reasoning model's temperature. */
  onWarning?(message: string): void;
  clock?: Clock;
}

const FIRST_BACKOFF_MS = 1000;
const LONGEST_BACKOFF_MS = 60_000;

/** Jittered, so that runs which failed together do not return together. */
function backoffMs(attempt: number): number {
  return Math.min(LONGEST_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** (attempt - 1)) * (0.75 + Math.random() / 4);
}

/** Failed replies are paid for too. Their tokens stay out, since a reply's count is taken for its conversation's length. */
function withCostOf(failed: readonly Usage[], reply: ModelReply): ModelReply {
  const paid = failed
    .filter(({ costUsd }) => costUsd)
    .map((usage) => ({ ...usage, ...NO_USAGE, reasoningTokens: undefined }));
  return { ...reply, usage: paid.reduce(addUsage, reply.usage) };
}

/** Checks the settings and the key, and sends nothing. Connect once for each job: the rate limit lives in the result. */
export function connectModel(input: ModelSpecInput, options: ConnectOptions): Model {
  const { env, onWarning, clock = systemClock } = options;
  const { spec, api, facts } = checkModel(input);
  const { clean, ...credentials } = credentialsOf(spec, env);

  const route: Route = { spec, api, credentials, post: httpPoster(env), clock };
  let optionsFault: Promise<string | undefined> | undefined;
  const gate = new RequestGate(clock, spec.requestsPerMinute);
  const warned = new Set<string>();
  let modelHasAnswered = false;

  function warnOnce(warning: string): void {
    if (!warned.has(warning)) onWarning?.(clean(warning));
    warned.add(warning);
  }

  async function generate(request: ModelRequest): Promise<ModelReply> {
    const { signal, onWait } = request;
    optionsFault ??= faultOfProviderOptions(spec, api);
    const fault = await optionsFault;
    if (fault) throw new ModelAccessError(`${spec.model}: ${fault}`);
    const call = toSdkCall(request, api, spec);
    const failed: Usage[] = [];
    for (let attempt = 1; ; attempt++) {
      const heldMs = await gate.pass(signal);
      if (heldMs > 0) onWait({ reason: `${spec.model}: rate limit`, durationMs: heldMs });

      const sentAt = clock.now();
      const exchange = await sendRequest(route, call, signal);
      const reading = readExchange(exchange, { request, spec, modelHasAnswered, format: api.format, clean });
      for (const warning of reading.warnings) warnOnce(warning);
      if (reading.spent.inputTokens + reading.spent.outputTokens > 0 || reading.spent.costUsd)
        await request.onSpent?.(spentBy(reading.spent, { isGuess: reading.isGuess }));
      if ('reply' in reading) {
        modelHasAnswered ||= exchange.result !== undefined;
        if (exchange.result) route.answersInOnePiece = !exchange.answer?.isStream;
        return withCostOf(failed, reading.reply);
      }
      failed.push(reading.spent);

      // Errors carry no `cause`, since the SDK's hold the request and the provider's answer.
      const { kind, message, retryAfterMs } = reading.failure;
      if (kind === 'access') throw gate.close(new ModelAccessError(message));
      if (kind === 'rejected') throw new RejectedRequestError(message);
      if (retryAfterMs) gate.pause(retryAfterMs);
      if (attempt === spec.maxAttempts) throw new InfrastructureError(`${message} (after ${attempt} attempts)`);
      const pauseMs = retryAfterMs || backoffMs(attempt);
      onWarning?.(
        `${message} (attempt ${attempt} of ${spec.maxAttempts}; the next is in ${Math.ceil(pauseMs / 1000)} s)`,
      );
      await gate.sleep(pauseMs, signal);
      onWait({ reason: message, durationMs: clock.now() - sentAt });
    }
  }

  return { ...facts, generate };
}

/** Connects each model once, so that all who use it share its rate limit. */
export function connector(options: ConnectOptions): Connect {
  const models = new Map<string, Model>();
  return (input) => {
    const key = canonicalJson(checkModel(input).spec);
    const model = models.get(key) ?? connectModel(input, options);
    models.set(key, model);
    return model;
  };
}
