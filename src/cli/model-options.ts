import { type Command, InvalidArgumentError } from 'commander';
import { InputError } from '../domain/errors.js';
import { positiveNumber, wholeNumber } from './options.js';

/** The options that set a model, whatever its role. */
export interface ModelSettingOptions {
  baseUrl?: string;
  temperature?: number;
  topP?: number;
  modelSeed?: number;
  reasoningEffort?: string;
  thinkingBudget?: number;
  reasoningSummary?: string;
  contextWindow?: number;
  maxOutputTokens?: number;
  requestsPerMinute?: number;
  modelSetting?: Record<string, unknown>;
}

function upTo(most: number): (text: string) => number {
  return (text) => {
    if (text.trim() !== '' && Number(text) >= 0 && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a number from 0 to ${most}.`);
  };
}

/** A repeated `KEY=VALUE`. The value is JSON, or else text. */
export function keyValue(text: string, earlier: Record<string, unknown> = {}): Record<string, unknown> {
  const [, key, value = ''] = /^(\w+)=(.*)$/s.exec(text) ?? [];
  if (!key) throw new InvalidArgumentError('It must be KEY=VALUE.');
  try {
    return { ...earlier, [key]: JSON.parse(value) };
  } catch {
    return { ...earlier, [key]: value };
  }
}

export function withModelSettings(command: Command, defaultTemperature = "the provider's"): Command {
  return command
    .option('--base-url <u>', "where the model's API is")
    .option('--temperature <t>', `from 0 to 2 (default: ${defaultTemperature})`, upTo(2))
    .option('--top-p <p>', 'from 0 to 1', upTo(1))
    .option('--model-seed <n>', "of the model's sampling", wholeNumber(0))
    .option('--reasoning-effort <e>', 'none, minimal, low, medium, high, xhigh or max')
    .option('--thinking-budget <tokens>', 'in place of an effort', wholeNumber(0))
    .option('--reasoning-summary <s>', 'auto, concise or detailed')
    .option('--context-window <tokens>', 'what the model can hold (default: 128000)', wholeNumber(1))
    .option('--max-output-tokens <n>', 'for each reply', wholeNumber(1))
    .option('--requests-per-minute <n>', 'for each model', positiveNumber)
    .option('--model-setting <key=value>', 'any other setting of the model, such as stream=false', keyValue);
}

/** For the commands other than `eval` that ask a model. */
export function withBilling(command: Command): Command {
  return command
    .option('--prices <file>', 'USD per million tokens, by model')
    .option('--spending-cap <usd>', 'stop once this command has cost this much', positiveNumber)
    .option('--dry-run', 'only count the jobs, and estimate their cost');
}

/** The settings that were given, under the names of a model's schema, which has yet to check them. */
export function givenModelSettings(options: ModelSettingOptions): Record<string, unknown> {
  const { baseUrl, temperature, topP, modelSeed: seed, reasoningEffort, thinkingBudget, reasoningSummary } = options;
  const { contextWindow, maxOutputTokens, requestsPerMinute, modelSetting } = options;
  const named = {
    ...{ baseUrl, temperature, topP, seed, reasoningEffort, thinkingBudget, reasoningSummary },
    ...{ contextWindow, maxOutputTokens, requestsPerMinute },
  };
  if (modelSetting && 'model' in modelSetting) throw new InputError('--model-setting cannot name the model');
  return { ...modelSetting, ...Object.fromEntries(Object.entries(named).filter(([, value]) => value !== undefined)) };
}
