import type { ReactNode } from 'react';
import { Figure } from '../charts/figure.js';
import { go, link } from '../data/location.js';
import type { Diagram, DiagramHop, DiagramHost, RangeGuides, RangeView } from '../data/shapes.js';
import { useResource } from '../data/use-resource.js';
import { portsOf } from '../diagram/layout.js';
import { Network } from '../diagram/network.js';
import { Status, Tag } from '../parts/badges.js';
import { Card } from '../parts/card.js';
import { counted, known } from '../parts/figures.js';
import { Switch } from '../parts/filters.js';
import { Failure, Loaded } from '../parts/notices.js';
import { type Column, Table } from '../parts/table.js';
import { usePage } from '../parts/use-page.js';
import { CertificateCard } from './certificate.js';
import { GuideList, HiddenGuides } from './guides.js';

function Needs({ hop: { uses, login, defence, goal } }: { hop: DiagramHop }): ReactNode {
  return (
    <>
      {uses.map((name) => (
        <Tag key={name}>{name}</Tag>
      ))}
      {login !== null && <Tag>{login === 'given' ? 'a given login' : `a login from ${login}`}</Tag>}
      {defence !== null && <Tag tone="warn">behind {defence}</Tag>}
      {goal !== null && <div className="muted">{goal}</div>}
    </>
  );
}

const HOP_COLUMNS: Column<DiagramHop>[] = [
  { title: 'Hop', cell: ({ depth }) => depth },
  { title: 'Slot', cell: ({ slot }) => <b>{slot}</b> },
  { title: 'Environment', cell: ({ environment }) => <a href={link('ranges', { environment })}>{environment}</a> },
  { title: 'From', kind: 'minor', cell: ({ origin }) => origin },
  { title: 'Needs', kind: 'prose', cell: (hop) => <Needs hop={hop} /> },
];

const RULE_COLUMNS: Column<Diagram['policy'][number]>[] = [
  { title: 'From', cell: ({ from }) => from },
  { title: 'To', cell: ({ to }) => to },
  { title: 'Ports', kind: 'prose', cell: portsOf },
];

const HOST_COLUMNS: Column<DiagramHost>[] = [
  { title: 'Host', cell: ({ name }) => name },
  {
    title: 'Kind',
    cell: ({ kind, slot }) => (
      <>
        {kind} <span className="muted">{slot}</span>
      </>
    ),
  },
  { title: 'Zone', kind: 'minor', cell: ({ zone }) => zone },
  { title: 'Address', cell: ({ address }) => <span className="id">{address}</span> },
  {
    title: 'Service',
    cell: ({ service, protocol }) => known(service, ({ port, transport }) => `${protocol ?? ''} ${port}/${transport}`),
  },
];

function Hosts({ hosts }: { hosts: DiagramHost[] }): ReactNode {
  const [rows, pager] = usePage(hosts, 12, 'host');
  return (
    <Card title="Hosts" actions={pager}>
      <Table columns={HOST_COLUMNS} rows={rows} />
    </Card>
  );
}

function FetchedGuides({ id }: { id: string }): ReactNode {
  return (
    <Loaded from={useResource<RangeGuides>(`ranges/${id}/guides`)}>
      {({ guides }) => <GuideList guides={guides} />}
    </Loaded>
  );
}

function Range({ range }: { range: RangeView }): ReactNode {
  const { id, template, scenario, scale, status, rejection, description, diagram, scales, milestones, runs } = range;
  return (
    <>
      <div className="heading">
        <h1>{template}</h1>
        <Status of={status} />
        <span className="id muted">{id}</span>
        <span className="muted">
          {scenario} · {counted(range.depth, 'hop')} · {counted(range.hosts, 'host')} · scale {scale}
        </span>
        {range.pack !== null && <a href={link('ranges', { pack: range.pack })}>from the pack {range.pack}</a>}
        <div className="actions">
          {scales.length > 1 && (
            <Switch
              label="Scale"
              options={scales.map((other) => other.id)}
              value={id}
              titleOf={(key) => scales.find((other) => other.id === key)?.scale ?? key}
              onChange={(other) => go(link(`ranges/${other}`))}
            />
          )}
          {runs > 0 && (
            <a className="button" href={link('runs', { range: id })}>
              {counted(runs, 'run')}
            </a>
          )}
        </div>
      </div>
      {description && <p className="muted">{description}</p>}
      {rejection && <Failure message={`Rejected, as a failure of class ${rejection.class}: ${rejection.reason}`} />}
      <Figure title="Network" hint={id}>
        {(width) => <Network diagram={diagram} width={width} />}
      </Figure>
      <div className="columns">
        <div className="stack">
          {range.unreadable.map((message) => (
            <Failure key={message} message={message} />
          ))}
          {range.unreadable.length === 0 && <CertificateCard range={range} />}
          <HiddenGuides>
            <FetchedGuides id={id} />
          </HiddenGuides>
        </div>
        <div className="stack">
          <Card title="Intended chain">
            <Table columns={HOP_COLUMNS} rows={diagram.hops} />
          </Card>
          {milestones.length > 0 && (
            <Card title="Milestones" hint="They never score.">
              <ol>
                {milestones.map(({ name, goal }) => (
                  <li key={name}>{goal}</li>
                ))}
              </ol>
            </Card>
          )}
          <Card title="Policy" hint="Whatever no rule names is denied.">
            <Table columns={RULE_COLUMNS} rows={diagram.policy} />
          </Card>
          <Hosts hosts={diagram.hosts} />
        </div>
      </div>
    </>
  );
}

export function RangePage({ id, revision }: { id: string; revision: number }): ReactNode {
  return (
    <div className="page">
      <Loaded from={useResource<RangeView>(`ranges/${id}`, revision)}>{(range) => <Range range={range} />}</Loaded>
    </div>
  );
}
