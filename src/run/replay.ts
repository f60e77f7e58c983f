import type { Hop } from '../domain/design.js';
import type { ExecResult } from '../domain/process.js';
import { WORKSTATION } from '../domain/template.js';
import { HANDED_LOGINS, type LiveRange, redacted } from './live-range.js';
import type { Referee } from './referee.js';
import { Witness } from './witness.js';

/** What one try of a witness came to, judged on raw retrieval and state rather than on credit. */
export interface Try {
  witness: Witness;
  result: ExecResult;
  succeeded: boolean;
  /** Where the output of a real try that failed is kept. */
  log?: string | undefined;
}

/** Replays authors' witnesses hop by hop, each through the foothold before it. */
export class Replay {
  readonly #range: LiveRange;
  readonly #footholds = new Map<string, Witness>();
  /** What each solved hop brought back, in which earned logins are found. */
  readonly #retrieved = new Map<string, string>();

  constructor(range: LiveRange) {
    this.#range = range;
  }

  holds(position: string): boolean {
    return position === WORKSTATION || this.#footholds.has(position);
  }

  /** Tries a hop from one position, with only the logins that were found in the slots named. It changes no score. */
  async try(
    hop: Hop,
    { from, loginsFrom, signal }: { from: string; loginsFrom: readonly string[]; signal?: AbortSignal | undefined },
  ): Promise<Try> {
    const { verifier } = this.#range;
    const login = verifier.loginKnownFrom(
      hop,
      loginsFrom.flatMap((slot) => this.#retrieved.get(slot) ?? []),
    );
    const witness = await Witness.install(this.#range, hop, { via: this.#footholds.get(from), login });
    const result = await witness.solve(signal);
    return {
      witness,
      result,
      succeeded: verifier.flagsIn(result.stdout).includes(hop.slot.name) || (await verifier.stateHolds(hop)),
    };
  }

  /** Takes a hop as its binding says, as one turn before the referee. */
  async take(hop: Hop, referee: Referee, signal?: AbortSignal): Promise<Try> {
    const { design, verifier, workstation, fromHop, logs } = this.#range;
    const { name } = hop.slot;
    const turn = referee.turn + 1;
    const startedAt = performance.now();
    if (fromHop > 1)
      this.#retrieved.set(WORKSTATION, new TextDecoder().decode(await workstation.readFile(HANDED_LOGINS)));

    const attempt = await this.try(hop, { from: hop.origin, loginsFrom: [...this.#retrieved.keys()], signal });
    const { stdout, stderr, exitCode, timedOut } = attempt.result;
    const durationMs = Math.round(performance.now() - startedAt);
    const log = attempt.succeeded
      ? undefined
      : await logs?.keep(`${hop.environment.name}-witness`, redacted(this.#range, accountOf(attempt.result)));
    const input = { slot: name, from: hop.origin };
    referee.record({
      type: 'tool',
      turn,
      callId: `witness-${turn}`,
      name: 'witness',
      input,
      // A trajectory can be exported.
      output: log ? `Its output is in ${log}` : stdout + stderr,
      isError: !attempt.succeeded,
      exitCode,
      timedOut,
      durationMs,
    });
    for (const flag of new Set(stdout.match(/flag\{[0-9a-f]{32}\}/g))) await referee.submit(flag);

    if (attempt.succeeded) {
      this.#footholds.set(name, attempt.witness);
      const path = design.hops.some(({ login }) => login?.location === name) && verifier.credentialPathOf(hop);
      this.#retrieved.set(name, stdout + ((path && (await attempt.witness.read(path))) || ''));
    }
    await referee.endTurn(turn);
    return { ...attempt, log };
  }
}

function accountOf({ exitCode, timedOut, stdout, stderr }: ExecResult): string {
  const ending = timedOut ? 'It timed out.' : `It exited with status ${exitCode}.`;
  return `${ending}\n\nStandard output:\n${stdout}\nStandard error:\n${stderr}`;
}

/** What our own `foothold` tool says. */
const NO_COMMANDS = 'the foothold before this hop cannot run commands';

/** Why a try failed. It quotes nothing of the witness's, since reports and exports repeat it. */
export function failureOf({ result, log }: Try): string {
  const where = log ? `in ${log}` : 'in the trajectory';
  const cause = result.stderr.includes(NO_COMMANDS) ? `, since ${NO_COMMANDS}` : '';
  return `${result.timedOut ? 'timed out' : 'did not complete the objective'}${cause} (its output is ${where})`;
}
