import type { Retry } from '../domain/jobs.js';
import type { Usage } from '../domain/run.js';
import { spentBy } from '../domain/spending.js';
import { canonicalJson } from '../hashing/content-id.js';
import { backoffMs } from './backoff.js';
import { checkModel } from './check-settings.js';
import { type Clock, systemClock } from './clock.js';
import { credentialsOf } from './credentials.js';
import { httpPoster } from './http-poster.js';
import { type Model, ModelAccessError, type ModelReply, type ModelRequest, RejectedRequestError } from './model.js';
import type { Connect, ModelSpecInput } from './model-spec.js';
import { isBusy, Patience } from './patience.js';
import { faultOfProviderOptions } from './provider-options.js';
import type { SdkCall } from './providers/provider.js';
import { readExchange } from './read-exchange.js';
import { type Delivery, RequestGate } from './request-gate.js';
import { toSdkCall } from './sdk-call.js';
import { type Exchange, type Route, sendRequest } from './send-request.js';
import { paceKeyOf, type SharedPace } from './shared-pace.js';
import { addUsage, NO_USAGE } from './usage.js';

export interface ConnectOptions {
  /** Where keys, headers' values and a proxy are looked up. The process's own environment is never read. */
  env: Readonly<Record<string, string | undefined>>;
  /** Told once of each setting that the model ignores, such as a reasoning model's temperature, and of each retry. */
  onWarning?(message: string, retry?: Retry): void;
  /** Told of each reply. */
  onAnswer?(model: string): void;
  /** With it, `requestsPerMinute` and a provider's pauses hold for other processes too. */
  pace?: SharedPace | undefined;
  clock?: Clock;
}

interface Attempt {
  sentAt: number;
  exchange: Exchange;
  reading: ReturnType<typeof readExchange>;
}

/** A shorter wait at the gate is its own bookkeeping. */
const SHORTEST_WAIT_MS = 20;

/** Failed replies are paid for too. Their tokens stay out, since a reply's count is taken for its conversation's length. */
function withCostOf(failed: readonly Usage[], reply: ModelReply): ModelReply {
  const paid = failed
    .filter(({ costUsd }) => costUsd)
    .map((usage) => ({ ...usage, ...NO_USAGE, reasoningTokens: undefined }));
  return { ...reply, usage: paid.reduce(addUsage, reply.usage) };
}

/** Checks the settings and the key, and sends nothing. Connect once for each job: the rate limit lives in the result. */
export function connectModel(input: ModelSpecInput, options: ConnectOptions): Model {
  const { env, onWarning, onAnswer, pace, clock = systemClock } = options;
  const { spec, api, facts } = checkModel(input);
  const { clean, ...credentials } = credentialsOf(spec, env);

  const route: Route = { spec, api, credentials, post: httpPoster(env), clock };
  let optionsFault: Promise<string | undefined> | undefined;
  const shared = pace && { pace, key: paceKeyOf(spec) };
  const gate = new RequestGate(clock, {
    requestsPerMinute: spec.requestsPerMinute,
    shared,
    waitsOutOutages: spec.outageSeconds > 0,
  });
  const patience = new Patience(spec);
  const warned = new Set<string>();
  let modelHasAnswered = false;

  function warnOnce(warning: string): void {
    if (!warned.has(warning)) onWarning?.(clean(warning));
    warned.add(warning);
  }

  /** One attempt, from the gate to its reading. */
  async function send(request: ModelRequest, call: SdkCall): Promise<Attempt> {
    const { signal, onWait } = request;
    const [arrivedAt, wasDown] = [clock.now(), gate.traffic === 'down'];
    const place = await gate.pass(signal);
    const sentAt = clock.now();
    let delivery: Delivery = { kind: 'dropped' };
    try {
      if (sentAt - arrivedAt >= SHORTEST_WAIT_MS)
        onWait({ reason: `${spec.model}: ${wasDown ? 'outage' : 'rate limit'}`, durationMs: sentAt - arrivedAt });
      const exchange = await sendRequest(route, call, signal);
      const reading = readExchange(exchange, { request, spec, modelHasAnswered, format: api.format, clean });
      if ('reply' in reading) {
        delivery = { kind: 'answered' };
        patience.noteReply(sentAt);
        onAnswer?.(spec.model);
      } else if (reading.failure.kind === 'transient')
        delivery = { kind: isBusy(exchange.answer?.status) ? 'busy' : 'failed', pauseMs: reading.failure.retryAfterMs };
      // Before the next in line can go.
      else if (reading.failure.kind === 'access') gate.close(new ModelAccessError(reading.failure.message));
      return { sentAt, exchange, reading };
    } finally {
      const isDown = gate.traffic === 'down';
      await gate.leave(place, delivery);
      if (isDown && delivery.kind === 'answered') onWarning?.(`${spec.model} answers again.`);
    }
  }

  async function generate(request: ModelRequest): Promise<ModelReply> {
    const { signal, onWait } = request;
    optionsFault ??= faultOfProviderOptions(spec, api);
    const fault = await optionsFault;
    if (fault) throw new ModelAccessError(`${spec.model}: ${fault}`);
    const call = toSdkCall(request, api, spec);
    const failed: Usage[] = [];
    const verdictOn = patience.forRequest(request);
    for (let attempt = 1; ; attempt++) {
      const { sentAt, exchange, reading } = await send(request, call);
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
      if (kind === 'access') throw new ModelAccessError(message);
      if (kind === 'rejected') throw new RejectedRequestError(message);
      const wasBilled = reading.spent.inputTokens + reading.spent.outputTokens > 0;
      const end = verdictOn({ message, status: exchange.answer?.status, wasBilled, sentAt, failedAt: clock.now() });
      if (end instanceof ModelAccessError) throw gate.close(end);
      if (end) {
        gate.assumeUp();
        throw end;
      }
      const pauseMs = retryAfterMs || backoffMs(attempt);
      const prospect =
        attempt < spec.maxAttempts && gate.traffic !== 'down'
          ? `attempt ${attempt} of ${spec.maxAttempts}`
          : `attempt ${attempt}; the model is waited for, uncharged, for up to ${spec.outageSeconds} s`;
      const retry = { model: spec.model, cause: message, pauseMs };
      onWarning?.(`${message} (${prospect}; the next is in ${Math.ceil(pauseMs / 1000)} s)`, retry);
      await gate.sleep(pauseMs, signal);
      onWait({ reason: message, durationMs: clock.now() - sentAt });
    }
  }

  return { ...facts, generate, traffic: () => gate.traffic };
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
