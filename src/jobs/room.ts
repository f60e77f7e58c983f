import type { Model, Traffic } from '../model/model.js';
import { MeasuredWidth } from './measured-width.js';

interface Occupant {
  /** The names of all that it has asked. */
  models: Set<string>;
  asking: Model[];
}

/** One job's place. Dispose of it when the job ends. */
export interface Seat extends Disposable {
  /** The model to hand the job, so that its waits are seen. */
  watch(model: Model): Model;
}

/** The jobs under way in this process, and whether there is room for more. */
export class Room {
  readonly #size: number | MeasuredWidth;
  readonly #occupants = new Set<Occupant>();

  /** Without a number, the machine is measured. */
  constructor(size: number | MeasuredWidth = new MeasuredWidth()) {
    this.#size = size;
  }

  get jobs(): number {
    return this.#occupants.size;
  }

  /** How many jobs may be under way now. One that waits for a model that is down takes nobody's place. */
  width(): number {
    const all = [...this.#occupants];
    const parked = all.filter(({ asking }) => asking.some((model) => model.traffic?.() === 'down')).length;
    if (typeof this.#size === 'number') return this.#size + parked;
    const starting = all.filter(({ models }) => models.size === 0).length;
    const asking = all.filter((one) => one.asking.length > 0).length;
    return parked + this.#size.for({ starting, asking: asking - parked, working: all.length - starting - asking });
  }

  /** The models for which no job should start, since its range would only wait. A fixed size waits only for an outage. */
  heldModels(): string[] {
    return this.#modelsAt(typeof this.#size === 'number' ? ['down'] : ['down', 'full']);
  }

  downModels(): string[] {
    return this.#modelsAt(['down']);
  }

  /** A job that waits for one model, such as its summariser, counts for all that it has asked. */
  #modelsAt(states: readonly Traffic[]): string[] {
    const isSo = ({ traffic }: Model): boolean => states.includes(traffic?.() ?? 'open');
    const waiting = [...this.#occupants].filter(({ asking }) => asking.some(isSo));
    return [...new Set(waiting.flatMap(({ models }) => [...models]))].sort();
  }

  enter(): Seat {
    const occupant: Occupant = { models: new Set(), asking: [] };
    this.#occupants.add(occupant);
    return {
      watch: (model) => ({
        ...model,
        async generate(request) {
          occupant.models.add(model.name);
          occupant.asking.push(model);
          try {
            return await model.generate(request);
          } finally {
            occupant.asking.splice(occupant.asking.indexOf(model), 1);
          }
        },
      }),
      [Symbol.dispose]: () => void this.#occupants.delete(occupant),
    };
  }
}
