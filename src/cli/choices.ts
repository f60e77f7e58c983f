// The flags of an evaluation's choices. They come from a generated table, since `--help` must not load their schema.
import { readFileSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { listOf, positiveNumber, wholeNumber } from './options.js';

interface Flag {
  key: string;
  isBudget: boolean;
  flag: string;
  help: string;
  type: 'integer' | 'number' | 'array' | 'string' | 'boolean';
  least?: number;
  items?: string[];
}

const flags = (): Flag[] => JSON.parse(readFileSync(new URL('../../assets/choices.json', import.meta.url), 'utf8'));

/** Adds them all, or only those of these keys. */
export function withChoices(command: Command, keys?: readonly string[]): Command {
  for (const { key, flag, help, type, least = 0, items } of flags()) {
    const parsers = { integer: wholeNumber(least), number: positiveNumber, array: listOf(items) };
    const option = new Option(flag, help);
    if (type !== 'string' && type !== 'boolean') option.argParser<unknown>(parsers[type] as never);
    if (!keys || keys.includes(key)) command.addOption(option);
  }
  return command;
}

export const withIsolation = (command: Command): Command => withChoices(command, ['isolation']);

/** Those that were given, under the keys of their schema. */
export function choicesGiven(options: object): { budgets: object } {
  const given = (ofBudgets: boolean): object =>
    Object.fromEntries(
      flags().flatMap(({ key, isBudget, flag }) => {
        const value: unknown = Reflect.get(options, new Option(flag).attributeName());
        return isBudget === ofBudgets && value !== undefined ? [[key, value]] : [];
      }),
    );
  return { ...given(false), budgets: given(true) };
}
