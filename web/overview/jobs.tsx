import { type ReactNode, use, useState } from 'react';
import { request } from '../data/client.js';
import { IsOffline } from '../data/connection.js';
import { link } from '../data/location.js';
import type { Activity, CommandView, Evaluation, Job } from '../data/shapes.js';
import { ActorName, Status } from '../parts/badges.js';
import { Card } from '../parts/card.js';
import { moment, whole } from '../parts/figures.js';
import { Holdups } from '../parts/holdups.js';
import { Failure } from '../parts/notices.js';
import { usePage } from '../parts/use-page.js';
import { isUnderWay, stateOf, statesUnderWay } from './work-state.js';

const MOST_LOGS = 12;

function ActiveLogs({ job: { kind, active } }: { job: Job }): ReactNode {
  if (use(IsOffline)) return null;
  return (
    <>
      {active.slice(0, MOST_LOGS).map(({ id, settings, turn }) => (
        <div className="line inset" key={id}>
          {kind === 'evaluation' && settings ? (
            <a className="id" href={link(`runs/${id}`)}>
              {id}
            </a>
          ) : (
            <span className="id">{id}</span>
          )}
          {settings && <ActorName agent={settings.agent} model={settings.model ?? null} />}
          <span className="muted">
            {settings ? `${settings.level} · turn ${turn}` : kind === 'evaluation' && 'deploying'}
          </span>
        </div>
      ))}
      {active.length > MOST_LOGS && <div className="line inset muted">and {active.length - MOST_LOGS} more</div>}
    </>
  );
}

/** "3 of 6", with a bar while it grows, and as the place where work that was cut short stands. */
function Count({
  name,
  state,
  done,
  total,
}: {
  name: string;
  state: CommandView['state'] | Evaluation['state'];
  done: number;
  total: number;
}): ReactNode {
  const isOffline = use(IsOffline);
  const count = `${whole(done)} of ${whole(total)}`;
  if (state === 'unknown' || (isOffline && isUnderWay(state))) return <span>last seen at {count}</span>;
  if (!isUnderWay(state)) return <span>{state === 'done' ? count : `at ${count}`}</span>;
  return (
    <>
      <progress value={done} max={total} aria-label={name} />
      <span>{count}</span>
    </>
  );
}

function WayOn({ command: { state, line } }: { command: CommandView }): ReactNode {
  const lead = state === 'failed' ? 'Once that is mended, to' : 'To';
  if (line === null) return <p className="inset">{lead} go on, repeat the command or the call.</p>;
  const aim = / --again( |$)/.test(line) ? 'start over' : 'go on';
  return (
    <p className="inset">
      {lead} {aim}: <code>rangefactory {line}</code>
    </p>
  );
}

function CommandRow({ command, jobs }: { command: CommandView; jobs: Job[] }): ReactNode {
  const { name, state, line, experiment, step, holdups, message, isUnfinished, startedAt } = command;
  return (
    <article className="job" aria-label={name}>
      <div className="line">
        <Status of={state} />
        <b title={line ?? undefined}>{name}</b>
        {experiment !== null && <a href={link('runs', { experiment })}>{experiment}</a>}
        {step && step.total > 0 && <Count name={name} state={state} done={step.done} total={step.total} />}
        {step && experiment === null && /^(study|suite)/.test(name) && <span className="muted">in its last step</span>}
        <span className="actions muted">{moment(startedAt)}</span>
      </div>
      {state !== 'unknown' && <Holdups holdups={holdups} />}
      {state === 'failed' ? (
        <Failure message={message ?? 'It ended with an error. Its output says why.'} />
      ) : (
        message !== null && <p className="inset muted">{message}</p>
      )}
      {state === 'unknown' && (
        <p className="inset muted">It has not said that it ended, and its process cannot be seen from here.</p>
      )}
      {jobs.map((job) => (
        <ActiveLogs key={job.kind} job={job} />
      ))}
      {isUnfinished && <WayOn command={command} />}
    </article>
  );
}

/** Work that is known only by the logs that it holds open. */
function JobRow({ job }: { job: Job }): ReactNode {
  const { kind, name, done, total } = job;
  return (
    <article className="job" aria-label={name}>
      <div className="line">
        <Status of="running" />
        <b>{name}</b>
        {name !== kind && <span className="muted">{kind}</span>}
        {total === null ? <span>{whole(done)} done</span> : <Count {...{ name, done, total }} state="running" />}
      </div>
      <ActiveLogs job={job} />
    </article>
  );
}

function StartedEvaluation({ evaluation, job }: { evaluation: Evaluation; job: Job | undefined }): ReactNode {
  const { id, experiment, state, error, holdups, done, total, startedAt } = evaluation;
  const isOffline = use(IsOffline);
  const [failure, setFailure] = useState<string>();
  const stop = (): void => {
    request(`evaluations/${id}/stop`, { method: 'POST' }).catch(({ message }: Error) => setFailure(message));
  };
  const problem = failure ?? error;
  return (
    <article className="job" aria-label={experiment}>
      <div className="line">
        <Status of={stateOf(evaluation)} />
        <a href={link('runs', { experiment })}>{experiment}</a>
        <span className="muted">started through the API</span>
        <Count name={experiment} {...{ state, done, total }} />
        {state === 'running' && !isOffline && (
          <button type="button" onClick={stop}>
            Stop
          </button>
        )}
        <span className="actions muted">{moment(startedAt)}</span>
      </div>
      <Holdups holdups={holdups} />
      {problem && <Failure message={problem} />}
      {job && <ActiveLogs job={job} />}
    </article>
  );
}

/** Those under way come first, and then the newest. */
function rowsOf({ jobs, commands, evaluations }: Activity): ReactNode[] {
  const served = evaluations.find(({ state }) => isUnderWay(state));
  const unrecorded = jobs.filter(({ command }) => command === null);
  const servedJob = unrecorded.find(({ kind, name }) => kind === 'evaluation' && name === served?.experiment);
  const rows = [
    ...commands.map((command) => ({
      rank: isUnderWay(command.state) ? 0 : 1,
      at: command.startedAt,
      row: <CommandRow key={command.id} command={command} jobs={jobs.filter((job) => job.command === command.id)} />,
    })),
    ...evaluations.map((one) => ({
      rank: one === served ? 0 : 1,
      at: one.startedAt,
      row: <StartedEvaluation key={one.id} evaluation={one} job={one === served ? servedJob : undefined} />,
    })),
    ...unrecorded
      .filter((job) => job !== servedJob)
      .map((job) => ({ rank: 0, at: '', row: <JobRow key={`${job.kind} ${job.name}`} job={job} /> })),
  ];
  return rows.sort((a, b) => a.rank - b.rank || b.at.localeCompare(a.at)).map(({ row }) => row);
}

export function Jobs({ activity }: { activity: Activity | undefined }): ReactNode {
  const isOffline = use(IsOffline);
  const underWay = statesUnderWay(activity).length;
  const [rows, pager] = usePage(activity ? rowsOf(activity) : [], Math.max(5, underWay), 'job');
  const isKnown = activity !== undefined && !isOffline;
  const isIdle = isKnown && underWay === 0 && !activity.commands.some(({ state }) => state === 'unknown');
  return (
    <Card title="Jobs" hint={isIdle && rows.length > 0 && 'None is under way.'} actions={pager}>
      {activity?.unreadable.map((message) => (
        <Failure key={message} message={message} />
      ))}
      {rows}
      {rows.length === 0 && isIdle && (
        <p className="muted">Nothing is running. Work on this workspace shows here as it happens.</p>
      )}
      {rows.length === 0 && isOffline && <p className="muted">It is not known whether anything is running.</p>}
    </Card>
  );
}
