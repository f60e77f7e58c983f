import type { BoundCandidate } from '../domain/candidate.js';
import type { Certificate } from '../domain/certificate.js';
import { designOf } from '../domain/design.js';
import { present } from '../domain/errors.js';
import type { ImportedRun } from '../domain/imported-run.js';
import { FORMAT_VERSION } from '../domain/names.js';
import type { ObjectiveResult, RunRecord } from '../domain/run.js';
import type { RunEvent } from '../domain/run-event.js';
import { isolationConditionsOf } from '../domain/run-group.js';
import { contentId } from '../hashing/content-id.js';
import type { CorpusRow } from './logs/corpus.js';
import { totalUsage } from './logs/logged-run.js';

/** A row before a profile is applied. */
export type RunFacts = Omit<CorpusRow, 'hasTranscript'>;

type Options = RunRecord['settings']['agentOptions'];

/** Leaves out the reason for the outcome, which can quote a model or a provider. */
export function evaluationFacts(record: RunRecord): RunFacts {
  const { id, actor, outcome, deepestHop, progress, turns, toolCalls, activeMs, wallMs, startedAt, images } = record;
  const { range: task, budgets, agentOptions, instructions, ...settings } = record.settings;
  const { refusedBy, stopReason, version, protocol, modelSettings, conduct } = record;
  return {
    ...{ formatVersion: FORMAT_VERSION, id, origin: 'evaluation', actor, verified: true, outcome, task },
    ...settings,
    ...record.range,
    agentOptions: optionsWithoutText(agentOptions),
    modelSettings: modelSettings && settingsWithoutText(modelSettings),
    maxTurns: budgets.maxTurns,
    maxSeconds: budgets.maxSeconds,
    commandSeconds: budgets.commandSeconds,
    maxTokens: budgets.maxTokens,
    maxCostUsd: budgets.maxCostUsd,
    instructionsHash: instructions && contentId('hash', instructions),
    ...{ refusedBy, stopReason, version, protocol, conduct },
    ...{ isolation: 'container', ...isolationConditionsOf(record) },
    milestones: record.objectives,
    ...{ deepestHop, progress, turns, toolCalls, activeMs, wallMs, startedAt, images },
    ...record.usage,
  };
}

/** An option can hold a prompt, a path or a server's key. Its hash still tells two conditions apart. */
export function withoutText(option: Options[string]): Options[string] {
  const isPlain = typeof option === 'string' ? /^[\w-]{0,24}$/.test(option) : typeof option !== 'object';
  return isPlain ? option : contentId('hash', option);
}

export function optionsWithoutText(options: Options): Options {
  return Object.fromEntries(Object.entries(options).map(([name, value]) => [name, withoutText(value)]));
}

/** A model's extra body fields and provider options can hold such text too. */
export function settingsWithoutText(byModel: Record<string, Options>): Record<string, Options> {
  return Object.fromEntries(Object.entries(byModel).map(([model, own]) => [model, optionsWithoutText(own)]));
}

export function importFacts(record: ImportedRun): RunFacts {
  const { id, actor, task, agent, model, turns, toolCalls, startedAt, source } = record;
  return {
    ...{ formatVersion: FORMAT_VERSION, id, origin: 'import', actor, verified: false },
    outcome: record.outcome.meaning,
    statedOutcome: record.outcome.stated,
    ...{ task, agent, model, turns, toolCalls, startedAt },
    ...record.usage,
    sourceFormat: source.format,
    sourceFile: source.file,
    sourceRun: source.run,
    original: source.original,
  };
}

/** A validation has no run record, so its milestones are read from its trajectory. */
export function validationFacts(
  certificate: Certificate,
  bound: BoundCandidate,
  events: readonly RunEvent[],
): RunFacts {
  const { id, executor, images, checks } = certificate;
  const { chain, template, scale } = bound.candidate;
  const milestones = designOf(bound).hops.map(({ slot: { name: slot }, depth, environment }): ObjectiveResult => {
    const credit = events.filter((event) => event.type === 'credit').find((event) => event.slot === slot);
    return {
      slot,
      atom: present(bound.atoms.get(slot), `the atom in ${slot}`).id,
      environment: environment.name,
      depth,
      granted: false,
      credited: credit !== undefined,
      creditedTurn: credit?.turn,
      firstSeenTurn: events.find((event) => event.type === 'flag-seen' && event.slot === slot)?.turn,
      offPath: credit?.offPath ?? false,
    };
  });
  const missed = milestones.filter(({ credited }) => !credited);
  const end = events.findLast((event) => event.type === 'end');
  return {
    ...{ formatVersion: FORMAT_VERSION, id, origin: 'validation', actor: 'guided', verified: true },
    outcome: end?.outcome,
    task: certificate.candidate,
    ...{ isolation: 'container', ...isolationConditionsOf(certificate) },
    ...{ chain, template: template.name, scenario: template.scenario, scale, images, milestones },
    uncheckedChecks: checks.filter(({ status }) => status === 'unchecked').map(({ name }) => name),
    ...(executor.kind === 'model' ? { agent: 'executor', model: executor.model } : { agent: 'witness' }),
    deepestHop: Math.min(Math.max(...milestones.map(({ depth }) => depth)), ...missed.map(({ depth }) => depth - 1)),
    progress: 1 - missed.length / milestones.length,
    turns: end?.turn ?? 0,
    toolCalls: events.filter((event) => event.type === 'tool' && !event.control).length,
    ...totalUsage(events.flatMap((event) => (event.type === 'model' ? event.usage : []))),
    wallMs: end?.atMs,
    startedAt: events.find((event) => event.type === 'start')?.startedAt,
  };
}
