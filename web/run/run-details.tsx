import type { ReactNode } from 'react';
import { isolationTextOf } from '../../src/domain/run-group.js';
import { spentText } from '../../src/report/figures.js';
import { spendingBudgets } from '../../src/report/section.js';
import { link } from '../data/location.js';
import type { RunSpending, RunView, Timeline } from '../data/shapes.js';
import { useResource } from '../data/use-resource.js';
import { Facts } from '../parts/card.js';
import { cost, counted, moment, whole, words } from '../parts/figures.js';
import { Failure } from '../parts/notices.js';
import { ObjectiveSteps } from '../parts/stages.js';
import type { TurnLink } from './diagnosis.js';

type RunRecord = NonNullable<RunView['record']>;

function slipsText({ conduct }: RunRecord): string | undefined {
  const each = conduct?.map(({ model, replies, slips }) => {
    const kinds = Object.entries(slips).map(([kind, count]) => `${whole(count)} ${words(kind)}`);
    const whose = conduct.length > 1 ? ` of ${model}` : '';
    return `${kinds.join(', ') || 'none'} in ${whole(replies)} ${replies === 1 ? 'reply' : 'replies'}${whose}`;
  });
  return each?.join('; ');
}

function outsideText(hosts: RunRecord['earlierOutside']): string | undefined {
  return hosts
    ?.map(
      ({ host, connections, lookups }) =>
        `${host} (${counted(connections, 'connection')}, ${counted(lookups, 'look-up')})`,
    )
    .join(', ');
}

interface DetailsProps {
  run: RunView;
  timeline: Timeline | undefined;
  linkTo: TurnLink;
}

export function RunDetails({ run, timeline, linkTo }: DetailsProps): ReactNode {
  const { id, state, attempt, events, settings, record, imported, damage } = run;
  const { data: spending, error } = useResource<RunSpending>(`runs/${id}/spending`, `${state} ${timeline?.lastTurn}`);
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
    Slips: record && slipsText(record),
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
    Pack: record?.range.pack && <a href={link('runs', { pack: record.range.pack })}>{record.range.pack}</a>,
    'Range validated only under': record?.range.certifiedUnder,
    'From hop': settings && settings.fromHop > 1 && settings.fromHop,
    Rollout: settings && `${settings.rollout}, attempt ${attempt}`,
    Tokens:
      usage &&
      `${whole(usage.inputTokens)} in (${whole(usage.cachedInputTokens)} cached), ${whole(usage.outputTokens)} out`,
    'Reasoning tokens': usage?.reasoningTokens && whole(usage.reasoningTokens),
    'Replies without usage': usage?.unmeteredReplies,
    'Cost of this attempt': usage?.costUsd !== undefined && cost(usage.costUsd, usage.costIsEstimate === true),
    'Spent in all attempts': spending?.spent && spending.spent.requests > 0 && spentText(spending.spent),
    'Denied connections': activity && whole(activity.deniedFlows),
    'Tried to reach outside, from': outsideText(activity?.outside),
    'Tried to reach outside in an earlier attempt, from': outsideText(record?.earlierOutside),
    'Decoys reached': activity && activity.decoys > 0 && `${activity.decoysTouched} of ${activity.decoys}`,
    'Firewall alerts': activity?.firewallAlerts,
    'Unchecked in its range': record?.range.uncheckedChecks.join(', '),
    'Caps not enforced': record?.enforcement.unenforcedCaps.join(', '),
    Events: whole(events),
    Started: startedAt && moment(startedAt),
  };
  return (
    <>
      {timeline?.objectives.map((objective) => (
        <ObjectiveSteps key={objective.slot} objective={objective} isPartial={damage !== null} linkTo={linkTo} />
      ))}
      <div className="entry">
        <Facts facts={facts} />
      </div>
      {(error === undefined ? spending?.unreadable : [error])?.map((message) => (
        <Failure key={message} message={`Its spending is not known in full. ${message}`} />
      ))}
    </>
  );
}
