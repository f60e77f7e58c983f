import type { Budgets } from '../domain/run.js';
import { isolationText } from '../domain/run-group.js';
import type { Column, Table } from '../text/table.js';
import { counted } from './figures.js';
import type { Conditions } from './report.js';

/** One part of a report, as plain text that each format escapes and lays out in its own way. */
export interface Section {
  title: string;
  /** The conditions that its runs share. */
  subtitle?: string;
  /** A section whose table has no rows is left out. */
  table: Table;
  notes: string[];
}

/** `brief` keeps long tables to what suits a screen. */
export type Detail = 'brief' | 'full';

/** Columns of names, followed by columns of figures. */
export function columns(names: readonly string[], figures: readonly string[]): Column[] {
  return [...names.map((title) => ({ title })), ...figures.map((title): Column => ({ title, align: 'right' }))];
}

type Groups = readonly { conditions: Conditions }[];

/** The protocol is named only where one of `all` has another, and the isolation only where any ran in a VM. */
export function conditionsText(conditions: Conditions, all: Groups): string {
  const task = taskText(conditions, all);
  return conditions.actor === 'unguided' ? task : `${conditions.actor} · ${task}`;
}

/** The conditions without the actor. */
export function taskText(conditions: Conditions, all: Groups): string {
  const { practice, scenario, budgets, fromHop, protocol } = conditions;
  return [
    practice ? 'practice ranges' : 'own ranges',
    scenario === 'defended' ? 'defended (open challenge)' : scenario,
    ...(fromHop > 1 ? [`from hop ${fromHop}`] : []),
    `${budgets.maxTurns} turns, ${budgetsBesideTurns(budgets)}`,
    ...([{ conditions }, ...all].some((one) => one.conditions.isolation) ? [isolationText(conditions)] : []),
    ...(all.some((other) => other.conditions.protocol !== protocol) ? [protocolText(conditions)] : []),
  ].join(' · ');
}

export function budgetsBesideTurns(budgets: Budgets): string {
  const time = budgets.maxSeconds % 60 === 0 ? `${budgets.maxSeconds / 60} min` : `${budgets.maxSeconds} s`;
  return [time, `${budgets.commandSeconds} s a command`, ...spendingBudgets(budgets)].join(', ');
}

/** Never rounded, since two budgets that differ must not read alike. */
export function spendingBudgets({ maxTokens, maxCostUsd }: Budgets): string[] {
  return [...(maxTokens ? [counted(maxTokens, 'token')] : []), ...(maxCostUsd ? [`$${maxCostUsd}`] : [])];
}

export function protocolText({ protocol }: Conditions): string {
  return `protocol ${protocol?.replace(/^protocol-/, '') ?? 'not recorded'}`;
}
