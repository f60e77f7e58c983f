import { STEPS, type Stage, stageOf } from '../../src/app/views/objective-stage.js';
import type { Flow } from '../../src/domain/run-event.js';
import type { Timeline } from '../data/shapes.js';
import { STAGES } from '../parts/stages.js';

/** What a run had done to its range by the end of one turn. */
export interface NetworkState {
  /** Those of that turn alone. */
  flows: Flow[];
  /** Hosts that a connection had reached. */
  touched: Set<string>;
  /** Hosts to which one had been denied. */
  denied: Set<string>;
  /** By slot. */
  objectives: Map<string, { state: Stage | 'granted'; text: string }>;
}

export function networkStateAt({ turns, objectives }: Timeline, turn: number): NetworkState {
  const state: NetworkState = { flows: [], touched: new Set(), denied: new Set(), objectives: new Map() };
  for (const { turn: at, flows = [] } of turns) {
    if (at > turn) break;
    if (at === turn) state.flows = flows;
    for (const { to, allowed } of flows) (allowed ? state.touched : state.denied).add(to);
  }
  for (const objective of objectives) {
    const { slot, granted, host, reachedTurn, offPath } = objective;
    if (host !== null && reachedTurn !== null && reachedTurn <= turn) state.touched.add(host);
    const stage = stageOf(objective, turn);
    const field = STEPS.find(([step]) => step === stage)?.[1];
    const { sign, name } = STAGES[stage];
    const text = field
      ? `${sign} ${offPath && stage === 'credited' ? 'off-path' : name}, turn ${objective[field]}`
      : '';
    state.objectives.set(slot, granted ? { state: 'granted', text: 'granted' } : { state: stage, text });
  }
  return state;
}
