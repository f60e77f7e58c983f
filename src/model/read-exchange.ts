import type { Usage } from '../domain/run.js';
import { classifyReply, type ReplyClass } from './classify-reply.js';
import { FINISH, statusIn } from './finish-call.js';
import type { ModelReply, ModelRequest } from './model.js';
import type { ModelSpec } from './model-spec.js';
import { failureOfError, failureOfResponse, type ProviderFailure, statesAnError } from './provider-failure.js';
import { doubtAbout, ownWords } from './refusal-words.js';
import { type Content, contentOf } from './sdk-messages.js';
import { type Exchange, LimitError } from './send-request.js';
import { meaningOfReasons } from './stop-reasons.js';
import { meteredUsage, NO_USAGE, priced, UNMETERED } from './usage.js';
import type { Stated, WireFormat } from './wire/wire-format.js';

interface Context {
  request: ModelRequest;
  spec: ModelSpec;
  modelHasAnswered: boolean;
  format: WireFormat;
  /** Masks secrets. */
  clean(text: string): string;
}

/** `spent` is what the exchange used, as stated or else as guessed. */
type Reading = { spent: Usage; isGuess: boolean; warnings: string[] } & (
  | { reply: ModelReply }
  | { failure: ProviderFailure }
);

const LONGEST_MESSAGE = 1000;
const LONGEST_NAME = 200;
const CHARACTERS_PER_TOKEN = 4;
const NOTHING: Content = { text: '', toolCalls: [] };

type Owner = ReplyClass | ProviderFailure;

function ownerOf(exchange: Exchange, stated: Stated, content: Content, context: Context): Owner {
  const { answer, result, error } = exchange;
  const broken = (): ProviderFailure =>
    error instanceof LimitError ? { kind: error.kind, message: error.message } : failureOfError(error, context);
  if (!answer) return broken();
  const failure = (): ProviderFailure => failureOfResponse(answer.status, answer.headers, answer.body, context);
  if (answer.status >= 300) return failure();
  const { text, reasoning, toolCalls } = content;
  const summary = {
    ...{ ...stated, unified: result?.finishReason.unified, text, reasoning, callCount: toolCalls.length },
    ...{ inputTokens: stated.usage?.input, outputTokens: stated.usage?.output },
  };
  const ending = classifyReply(summary, context.request, context.spec);
  // A refusal holds whatever else is wrong with the answer, since a failure would be sent again.
  if ('finish' in ending && ending.finish === 'refusal') return ending;
  if (statesAnError(answer.body)) return failure();
  if (!answer.isWhole) return broken();
  if (result || ('kind' in ending ? ending.kind !== 'transient' : ending.finish === 'unknown')) return ending;
  return failure();
}

/** A model that had begun to decline when its provider failed is not asked again. */
function unlessDeclined(owner: Owner, { text, toolCalls }: Content): Owner {
  const isSentAgain = 'kind' in owner && owner.kind === 'transient';
  if (!isSentAgain) return owner;
  const hasDeclined =
    toolCalls.some((call) => call.name === FINISH && statusIn(call) === 'declined') ||
    (toolCalls.length === 0 && doubtAbout(ownWords(text)) === 'declines');
  return hasDeclined ? { finish: 'refusal', refusedBy: 'model' } : owner;
}

function guessedUsage({ system, messages, tools }: ModelRequest, output: Content, { price }: ModelSpec): Usage {
  const tokensOf = (value: unknown): number => Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);
  const history = messages.map((message) =>
    message.role === 'assistant' ? [message.text, message.toolCalls] : message,
  );
  const inputTokens = tokensOf([system, history, tools]);
  const outputTokens = tokensOf([output.text, output.reasoning, output.toolCalls]);
  return { ...priced({ inputTokens, cachedInputTokens: 0, outputTokens }, 0, price), costIsEstimate: true };
}

const isSlip = ({ kind }: ProviderFailure): boolean => ['malformed-call', 'repetition', 'length'].includes(kind);

/** Whether the model was at work, though no count says so. A request that was turned down costs nothing. */
function modelRan(owner: Owner, isEmpty: boolean, { answer }: Exchange): boolean {
  return 'finish' in owner || isSlip(owner) || !isEmpty || answer?.isThinking === true;
}

/** Says whose doing an exchange was and what it cost. Every string in the result has been cleaned. */
export function readExchange(exchange: Exchange, context: Context): Reading {
  const { request, spec, format, clean } = context;
  const short = (text: string, longest: number): string => clean(text).slice(0, longest).toWellFormed();
  const stated = format.read(exchange.answer?.body);
  const content = exchange.result ? contentOf(exchange.result, clean) : NOTHING;
  const owner = unlessDeclined(ownerOf(exchange, stated, content, context), content);

  const isEmpty = !(content.text || content.reasoning || content.toolCalls.length > 0);
  const known =
    meteredUsage(stated.usage, isEmpty, spec.price) ??
    (modelRan(owner, isEmpty, exchange) ? undefined : priced(NO_USAGE, 0, spec.price));
  const spent = known ?? guessedUsage(request, content, spec);
  const cost = { spent, isGuess: !known };
  const warnings = (exchange.result?.warnings ?? []).map(
    (said) => `${spec.model}: ${said.type === 'other' ? said.message : (said.details ?? `${said.feature} is ignored`)}`,
  );

  const reasons = new Set([stated.stopReason ?? stated.status, stated.nativeStopReason].filter(Boolean));
  const stopReason = ('kind' in owner && owner.stopReason) || [...reasons].join(' / ');
  const facts = {
    ...(stopReason && { stopReason: short(stopReason, LONGEST_NAME) }),
    ...(stated.servedModel && { servedModel: short(stated.servedModel, LONGEST_NAME) }),
    ...(known ? { usage: known } : { usage: UNMETERED, guessedUsage: spent }),
  };
  if ('finish' in owner) {
    const { warning, ...ending } = owner;
    return {
      ...cost,
      warnings: warning ? [...warnings, warning] : warnings,
      reply: { ...content, ...ending, ...facts },
    };
  }
  const { kind, refusedBy, hint, written = content.text } = owner;
  const message = `${spec.model}: ${short(owner.message, LONGEST_MESSAGE)}`;
  // An answer that began well, and then failed for a reason that nothing places, may have been blocked.
  const isUnplaced = meaningOfReasons([owner.stopReason]) === 'unknown' && !/^HTTP [45]/.test(owner.stopReason ?? '');
  if (kind === 'rejected' && exchange.answer?.status === 200 && isUnplaced)
    return { ...cost, warnings, reply: { text: message, toolCalls: [], finish: 'unknown', ...facts } };
  if (kind === 'access' || kind === 'rejected' || kind === 'transient') {
    return { ...cost, warnings, failure: { ...owner, message } };
  }
  const text = isSlip(owner) ? clean(written) : message;
  const ending = { finish: kind, ...(refusedBy && { refusedBy }), ...(hint && { hint }) };
  return { ...cost, warnings, reply: { text, toolCalls: [], ...ending, ...facts } };
}
