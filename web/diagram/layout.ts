// Places a range: dagre orders the zones, and within each zone the hosts that matter. Background hosts sit aside.
import dagre from '@dagrejs/dagre';
import type { Diagram, DiagramHost } from '../data/shapes.js';

/** `column` runs down too, but sets branches under each other, for a narrow space. */
export type Direction = 'across' | 'down' | 'column';

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Placement {
  direction: Direction;
  width: number;
  height: number;
  /** `aside` holds its name and its background hosts. */
  zones: Map<string, Box & { aside: Box }>;
  hosts: Map<string, Box>;
}

export const CARD = { width: 168, height: 44 };
const DOT = 13;
const DOT_PITCH = 17;
const PADDING = 10;
const NAME_HEIGHT = 32;
const ASIDE_WIDTH = 9 * DOT_PITCH;

type Size = Pick<Box, 'width' | 'height'>;
type Edge = [from: string | undefined, to: string | undefined];

export function portsOf({ ports }: Diagram['policy'][number]): string {
  if (typeof ports !== 'string') return ports.join(', ');
  return ports === 'any' ? 'any port' : 'each host’s service port';
}

/** The host that a rule's end names, if it names a slot or the workstation and not a zone. */
export function hostAt(end: string, { hosts }: Diagram): DiagramHost | undefined {
  return hosts.find(({ slot, kind }) =>
    kind === 'workstation' ? end === 'workstation' : slot === end && kind !== 'helper',
  );
}

function arranged(
  sizes: Map<string, Size>,
  edges: Edge[],
  direction: Direction,
  ranksep: number,
): Size & { boxes: Map<string, Box> } {
  if (sizes.size === 0) return { width: 0, height: 0, boxes: new Map() };
  const rankdir = direction === 'across' ? 'LR' : 'TB';
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir, ranksep, nodesep: 12, edgesep: 12 });
  // Dagre keeps nodes as an object's keys, where a name such as `constructor` would not be safe.
  const node = (name: string): string => `:${name}`;
  for (const [name, size] of sizes) graph.setNode(node(name), { ...size });
  for (const [from, to] of edges)
    if (from && to && from !== to && sizes.has(from) && sizes.has(to)) graph.setEdge(node(from), node(to), {});
  dagre.layout(graph);
  const boxes = new Map<string, Box>();
  for (const [name, size] of sizes) {
    const { x, y } = graph.node(node(name));
    boxes.set(name, { ...size, x: x - size.width / 2, y: y - size.height / 2 });
  }
  if (direction !== 'column') return { width: graph.graph().width ?? 0, height: graph.graph().height ?? 0, boxes };

  let height = -ranksep;
  const middle = (box: Box): number => box.y + box.height / 2;
  for (const box of [...boxes.values()].sort((a, b) => middle(a) - middle(b) || a.x - b.x)) {
    Object.assign(box, { x: 0, y: height + ranksep });
    height = box.y + box.height;
  }
  return { width: Math.max(...Array.from(sizes.values(), ({ width }) => width)), height, boxes };
}

/** The chain's links, and then the policy's links into zones that nothing leads to yet. */
function zoneEdges(diagram: Diagram): Edge[] {
  const zoneOfHost = new Map(diagram.hosts.map(({ name, zone }) => [name, zone]));
  const zoneOf = (end: string): string => hostAt(end, diagram)?.zone ?? end;
  const edges = diagram.hops.map(({ originHost, host }): Edge => [zoneOfHost.get(originHost), zoneOfHost.get(host)]);
  const reached = new Set([zoneOf('workstation'), ...edges.map(([, to]) => to)]);
  for (const { from, to } of diagram.policy) if (!reached.has(zoneOf(to))) edges.push([zoneOf(from), zoneOf(to)]);
  for (const { kind, slot, zone } of diagram.hosts) if (kind === 'helper' && slot) edges.push([zoneOf(slot), zone]);
  return edges;
}

export function placeDiagram(diagram: Diagram, direction: Direction): Placement {
  const isAcross = direction === 'across';
  const hopEdges = diagram.hops.map(({ originHost, host }): Edge => [originHost, host]);
  const insides = diagram.zones.map(({ name }) => {
    const hosts = diagram.hosts.filter(({ zone }) => zone === name);
    const cards = new Map(hosts.filter(({ kind }) => kind !== 'background').map((host) => [host.name, CARD]));
    const lane = arranged(cards, hopEdges, direction, isAcross ? 44 : 24);
    const dots = hosts.filter(({ kind }) => kind === 'background');
    const asideWidth = isAcross ? Math.max(lane.width, ASIDE_WIDTH) : ASIDE_WIDTH;
    const perRow = Math.floor(asideWidth / DOT_PITCH);
    const aside: Box = {
      x: PADDING + (isAcross ? 0 : Math.max(lane.width, CARD.width) + 2 * PADDING),
      y: PADDING + (isAcross ? Math.max(lane.height, CARD.height) + PADDING : 0),
      width: asideWidth,
      height: NAME_HEIGHT + Math.ceil(dots.length / perRow) * DOT_PITCH,
    };
    const size = {
      width: aside.x + aside.width + PADDING,
      height: Math.max(aside.y + aside.height, lane.height + PADDING) + PADDING,
    };
    return { name, lane, dots, perRow, aside, size };
  });
  // Zones with lanes of one height are made alike, so that a plain chain is a straight line.
  for (const { aside, size } of isAcross ? insides : [])
    size.height = Math.max(...insides.filter((other) => other.aside.y === aside.y).map((other) => other.size.height));

  const outer = arranged(
    new Map(insides.map(({ name, size }) => [name, size])),
    zoneEdges(diagram),
    direction,
    isAcross ? 48 : 22,
  );
  const placement: Placement = {
    direction,
    width: outer.width,
    height: outer.height,
    zones: new Map(),
    hosts: new Map(),
  };
  for (const { name, lane, dots, perRow, aside, size } of insides) {
    const zone = outer.boxes.get(name) ?? { x: 0, y: 0, ...size };
    const moved = (box: Box, by = 0): Box => ({ ...box, x: zone.x + box.x + by, y: zone.y + box.y + by });
    placement.zones.set(name, { ...zone, aside: moved(aside) });
    for (const [host, box] of lane.boxes) placement.hosts.set(host, moved(box, PADDING));
    dots.forEach((host, index) => {
      const x = aside.x + (index % perRow) * DOT_PITCH;
      const y = aside.y + NAME_HEIGHT + Math.floor(index / perRow) * DOT_PITCH;
      placement.hosts.set(host.name, moved({ x, y, width: DOT, height: DOT }));
    });
  }
  return placement;
}
