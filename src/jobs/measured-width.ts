import { busyProcessorMs, type Capacity, capacityHere, freeMemoryBytes } from './capacity.js';

const MIB = 2 ** 20;
/** Set aside for a job that is starting, whose memory does not show yet. */
const BYTES_OF_A_START = 512 * MIB;
/** Left free, since ranges grow while agents work in them. */
const SPARE_SHARE_OF_MEMORY = 0.25;
/** Only for estimates. */
const BYTES_OF_A_RANGE = 128 * MIB;
const MOST = { perCore: 64, inAll: 256 };
const IDLE_BELOW = 0.6;
const SAMPLE_MS = 1000;
const MEMORY_SAMPLE_MS = 100;

export interface Machine extends Capacity {
  now(): number;
  freeMemoryBytes(): number;
  busyProcessorMs(): number;
}

export interface Jobs {
  /** They have not asked a model yet, and may never. */
  starting: number;
  /** They have asked one, and are now at something else. */
  working: number;
  /** They wait for a model. */
  asking: number;
}

/** What a deployment takes where each has a VM of its own. */
export interface Demand {
  /** All that it may come to use. What a VM has once used, it never gives back. */
  memoryBytes: number;
  /** Those that its start keeps busy. */
  cores: number;
}

function thisMachine(): Machine {
  return { ...capacityHere(), now: () => performance.now(), freeMemoryBytes, busyProcessorMs };
}

/** Deploying keeps a core busy, so there is little to gain past one range for each core and one to spare. */
const startsAtOnce = ({ cores }: Capacity, demand?: Demand): number =>
  demand ? Math.max(1, Math.floor(cores / demand.cores)) : Math.ceil(cores) + 1;
const mostJobs = ({ cores }: Capacity): number => Math.min(MOST.inAll, Math.ceil(cores * MOST.perCore));
const spareBytes = (machine: Machine): number =>
  machine.freeMemoryBytes() - SPARE_SHARE_OF_MEMORY * machine.memoryBytes;

/** How wide the pool can be expected to grow. Only jobs that wait for a model leave the processor to others. */
export function expectedWidth(asksModels: boolean, demand?: Demand, machine = thisMachine()): number {
  const most = asksModels ? mostJobs(machine) : startsAtOnce(machine, demand);
  return Math.max(1, Math.min(most, Math.floor(spareBytes(machine) / (demand?.memoryBytes ?? BYTES_OF_A_RANGE))));
}

/** How many jobs the machine has room for now. Ask it often, since it learns the load from being asked. */
export class MeasuredWidth {
  readonly #machine: Machine;
  readonly #demand: Demand | undefined;
  readonly #most: number;
  #memory = { at: Number.NEGATIVE_INFINITY, spareBytes: 0 };
  #processor: { at: number; busyMs: number };
  #working = { at: 0, mean: 0 };
  /** While the processor idles, one more may start each second, whatever the others wait for. */
  #startsWhileIdle = 0;

  constructor(demand?: Demand, machine = thisMachine()) {
    this.#machine = machine;
    this.#demand = demand;
    // A VM's memory shows only as it is used, so free memory alone would admit more than can all fill theirs.
    this.#most = demand ? expectedWidth(true, demand, machine) : mostJobs(machine);
    this.#processor = { at: machine.now(), busyMs: machine.busyProcessorMs() };
  }

  for(jobs: Jobs): number {
    this.#sample(jobs);
    const usual = startsAtOnce(this.#machine, this.#demand);
    const byProcessor = Math.max(this.#working.mean < usual ? usual : 0, this.#startsWhileIdle);
    const byMemory = Math.max(0, Math.floor(this.#memory.spareBytes / (this.#demand?.memoryBytes ?? BYTES_OF_A_START)));
    const width = jobs.working + jobs.asking + Math.min(byProcessor, byMemory);
    return Math.max(1, Math.min(width, this.#most));
  }

  #sample({ starting, working }: Jobs): void {
    const machine = this.#machine;
    const at = machine.now();
    const { mean } = this.#working;
    this.#working = { at, mean: mean + (working - mean) * Math.min(1, (at - this.#working.at) / SAMPLE_MS) };
    if (at - this.#memory.at >= MEMORY_SAMPLE_MS) this.#memory = { at, spareBytes: spareBytes(machine) };
    if (at - this.#processor.at < SAMPLE_MS) return;
    const busyMs = machine.busyProcessorMs();
    const load = (busyMs - this.#processor.busyMs) / (at - this.#processor.at) / machine.cores;
    this.#startsWhileIdle = load < IDLE_BELOW ? starting + 1 : 0;
    this.#processor = { at, busyMs };
  }
}
