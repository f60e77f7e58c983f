import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { messageOf, StoppedError } from '../domain/errors.js';
import type { Progress } from '../domain/jobs.js';
import type { Workspace } from '../workspace/workspace.js';
import { Holdups } from './commands/holdups.js';
import type { Evaluation as Planned } from './evaluate.js';
import type { Evaluation, EvaluationStreamEvent, EvaluationView } from './views/shapes.js';

type ProgressData = Extract<EvaluationStreamEvent, { event: 'progress' }>['data'];

/** One evaluation, from its start, with all that it has said. */
export class StartedEvaluation {
  readonly summary: Evaluation;
  readonly #workspace: Workspace;
  readonly #runs: { id: string; range: string }[];
  readonly #stop = new AbortController();
  readonly #holdups = new Holdups();
  readonly #said: ProgressData[] = [];
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #over: Promise<void>;

  constructor(workspace: Workspace, prepare: (progress: Progress, signal: AbortSignal) => Planned) {
    const progress: Progress = {
      begin: (step, missing) => this.#say(`${step} ${missing}`, this.summary.total - missing),
      advance: (line, state) => state !== 'stopped' && this.#say(line, this.summary.done + Number(state === 'done')),
      note: (line, retry) => {
        if (retry) this.#holdups.retried(retry);
        this.summary.holdups = this.#holdups.all();
        this.#say(line);
      },
      answered: (model) => {
        this.#holdups.answered(model);
        this.summary.holdups = this.#holdups.all();
      },
    };
    const { plan, run } = prepare(progress, this.#stop.signal);
    this.#workspace = workspace;
    this.#runs = plan.runs.map(({ id, settings }) => ({ id, range: settings.range }));
    this.summary = {
      id: `evaluation-${randomBytes(6).toString('hex')}`,
      experiment: plan.name,
      state: 'running',
      error: null,
      holdups: [],
      startedAt: new Date().toISOString(),
      total: plan.runs.length,
      done: 0,
    };
    this.#over = this.#run(run);
  }

  get isOver(): boolean {
    return !['running', 'stopping'].includes(this.summary.state);
  }

  view(): EvaluationView {
    const runs = this.#runs.map(({ id, range }) => {
      const { outcome = null, deepestHop = null, turns = null } = this.#workspace.runs.find(id) ?? {};
      return { id, range, outcome, deepestHop, turns };
    });
    return { ...this.summary, runs };
  }

  /** Resolves once the runs have wound down. Those that had not ended stay pending. */
  stop(): Promise<void> {
    if (this.summary.state === 'running') {
      this.summary.state = 'stopping';
      this.#stop.abort(new Error('The evaluation was stopped.'));
    }
    return this.#over;
  }

  /** Those after the first `seen`, as they come. */
  async *messages(seen: number, signal: AbortSignal): AsyncGenerator<EvaluationStreamEvent & { id?: string }> {
    for (let next = seen; next < this.#said.length || !this.isOver; ) {
      const data = this.#said[next];
      if (data) yield { event: 'progress', data, id: String(++next) };
      else await once(this.#changes, 'change', { signal });
    }
    yield { event: 'end', data: this.view() };
  }

  #say(line: string, done = this.summary.done): void {
    this.summary.done = done;
    this.#said.push({ line, done, total: this.summary.total });
    this.#changes.emit('change');
  }

  async #run(run: Planned['run']): Promise<void> {
    const { summary } = this;
    try {
      const runs = await run();
      const isAllBroken = runs.length > 0 && runs.every(({ outcome }) => outcome === 'infrastructure');
      summary.state = isAllBroken ? 'failed' : 'done';
      if (isAllBroken) summary.error = `Every run met an infrastructure failure. The first: ${runs[0]?.reason}`;
    } catch (error) {
      summary.state = error === this.#stop.signal.reason || error instanceof StoppedError ? 'stopped' : 'failed';
      if (summary.state === 'failed') summary.error = messageOf(error);
    }
    summary.holdups = [];
    this.#changes.emit('change');
  }
}
