import type { ReactNode } from 'react';
import { fitted } from '../charts/text-width.js';
import type { DiagramHop, DiagramHost } from '../data/shapes.js';
import type { Box } from './layout.js';
import type { NetworkState } from './network-state.js';

const KINDS = {
  workstation: 'the agent’s host',
  twin: 'patched twin',
  helper: 'helper',
  target: 'target',
  background: 'background',
};

export function Cross({ x = 0, y = 0 }: { x?: number; y?: number }): ReactNode {
  return <path className="cross" transform={`translate(${x} ${y})`} d="M-3.5-3.5l7 7m0-7l-7 7" />;
}

interface HostProps {
  host: DiagramHost;
  hop: DiagramHop | undefined;
  box: Box;
  state: NetworkState | undefined;
}

export function Host({ host, hop, box, state }: HostProps): ReactNode {
  const { name, kind, address, service } = host;
  const isTouched = state?.touched.has(name) ?? false;
  const isDenied = state?.denied.has(name) ?? false;
  const objective = hop && state?.objectives.get(hop.slot);
  const what = hop ? `${hop.environment}${hop.defence ? ` behind ${hop.defence}` : ''}` : KINDS[kind];
  const title = [
    `${name}: ${what}`,
    `${address}${service ? `:${service.port}` : ''}`,
    isTouched && objective?.state !== 'reached' && 'reached',

    isDenied && 'a connection to it was denied',
    objective?.text,
    objective?.state === 'submitted' && 'not credited until the objectives before it are',
  ];
  const { x, y, width, height } = box;
  const nameX = hop ? 30 : 10;
  return (
    <g
      className={`host ${kind} ${isTouched ? 'touched' : ''} ${objective ? `is-${objective.state}` : ''}`}
      transform={`translate(${x} ${y})`}
    >
      <title>{title.filter(Boolean).join(' · ')}</title>
      <rect width={width} height={height} rx={kind === 'background' ? 3 : 6} />
      {kind === 'background' ? (
        isDenied && <Cross x={width / 2} y={height / 2} />
      ) : (
        <>
          {hop && <circle className="hop-number" cx={17} cy={14} r={8} />}
          {hop && (
            <text className="hop-number small centred strong" x={17} y={14}>
              {hop.depth}
            </text>
          )}
          <text className="strong" x={nameX} y={14}>
            {fitted(name, width - nameX - (isTouched && isDenied ? 30 : state ? 18 : 6), 12, 600)}
          </text>
          <text className="small soft remark" x={10} y={32}>
            {fitted(objective?.text || what, width - 16, 11)}
          </text>
          {isTouched && <rect className="reached" x={width - 16} y={10} width={8} height={8} rx={2} />}
          {isDenied && <Cross x={width - (isTouched ? 24 : 12)} y={14} />}
        </>
      )}
    </g>
  );
}
