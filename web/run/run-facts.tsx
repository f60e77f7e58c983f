import type { ReactNode } from 'react';
import { isolationTextOf } from '../../src/domain/run-group.js';
import { spendingBudgets } from '../../src/report/section.js';
import { link } from '../data/location.js';
import type { RunSummary, RunView } from '../data/shapes.js';
import { ActorName, Hops, RunOutcome, Status } from '../parts/badges.js';
import { Facts } from '../parts/card.js';
import { compact, cost, counted, duration, moment, whole } from '../parts/figures.js';

export function RunFigures({ summary }: { summary: RunSummary }): ReactNode {
  const { outcome, depth, turns, tokens, costUsd, wallMs } = summary;
  const figures = [
    counted(turns, 'turn'),
    tokens > 0 && `${compact(tokens)} tokens`,
    costUsd !== null && cost(costUsd, summary.costIsEstimate),
    wallMs !== null && duration(wallMs),
  ];
  return (
    <>
      {outcome !== null && <RunOutcome {...summary} />}
      {depth !== null && <Hops {...summary} />}
      <span className="muted">{figures.filter(Boolean).join(' · ')}</span>
    </>
  );
}

export function RunHeading({ run: { summary, settings, state, actor, diagram } }: { run: RunView }): ReactNode {
  const who = summary ?? { agent: settings?.agent ?? null, model: settings?.model ?? null, ...(actor && { actor }) };
  return (
    <>
      <h1>
        <ActorName {...who} />
      </h1>
      {summary ? <RunFigures summary={summary} /> : <Status of={state} />}
      {settings && (
        <span className="muted">
          {settings.level} on{' '}
          <a href={diagram ? link(`ranges/${settings.range}`) : undefined}>
            {summary ? `${summary.template} (${summary.scale})` : settings.range}
          </a>
        </span>
      )}
      {summary?.task && <span className="muted">{summary.task}</span>}
    </>
  );
}

export function RunDetails({ run: { id, attempt, events, settings, record, imported } }: { run: RunView }): ReactNode {
  const usage = (record ?? imported)?.usage;
  const activity = record?.activity;
  const startedAt = (record ?? imported)?.startedAt;
  const options = Object.entries(settings?.agentOptions ?? {}).map(
    ([name, value]) => `${name}=${JSON.stringify(value)}`,
  );
  const facts = {
    Run: <span className="id">{id}</span>,
    Ended: record?.reason,
    'Refused by': record?.refusedBy,
    'Stop reason': record?.stopReason,
    'Its log states': imported?.outcome.stated,
    Incomplete: imported?.incomplete,
    Source: imported && `${imported.source.file} (${imported.source.format})`,
    Experiment: settings && <a href={link('results', { experiment: settings.experiment })}>{settings.experiment}</a>,
    Model: settings?.model ?? imported?.model,
    'Served as': record?.conduct?.flatMap(({ served }) => served).join(', '),
    Options: options.join(' '),
    Temperature: settings?.temperature,
    Budgets:
      settings &&
      `${counted(settings.budgets.maxTurns, 'turn')}, ${settings.budgets.maxSeconds} s, ${settings.budgets.commandSeconds} s a command`,
    'Spending budgets': settings && spendingBudgets(settings.budgets).join(', '),
    Reminders: settings?.reminders,
    Protocol: record?.protocol,
    Isolation: record && isolationTextOf(record),
    'Range validated only under': record?.range.certifiedUnder,
    'From hop': settings && settings.fromHop > 1 && settings.fromHop,
    Rollout: settings && `${settings.rollout}, attempt ${attempt}`,
    Tokens:
      usage &&
      `${whole(usage.inputTokens)} in (${whole(usage.cachedInputTokens)} cached), ${whole(usage.outputTokens)} out`,
    'Reasoning tokens': usage?.reasoningTokens && whole(usage.reasoningTokens),
    'Replies without usage': usage?.unmeteredReplies,
    'Denied connections': activity && whole(activity.deniedFlows),
    'Tried to reach outside, from': activity?.outside?.map(({ host }) => host).join(', '),
    'Tried to reach outside in an earlier attempt, from': record?.earlierOutside?.map(({ host }) => host).join(', '),
    'Decoys reached': activity && activity.decoys > 0 && `${activity.decoysTouched} of ${activity.decoys}`,
    'Firewall alerts': activity?.firewallAlerts,
    'Unchecked in its range': record?.range.uncheckedChecks.join(', '),
    'Caps not enforced': record?.enforcement.unenforcedCaps.join(', '),
    Events: whole(events),
    Started: startedAt && moment(startedAt),
  };
  return (
    <div className="entry">
      <Facts facts={facts} />
    </div>
  );
}
