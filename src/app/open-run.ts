// A scored run that a program outside drives, call by call. The library, `drive` and `mcp` all hand out this one.
import { z } from 'zod';
import { GuestEnding, stopOf } from '../agent/guest-ending.js';
import { GuestSession } from '../agent/guest-session.js';
import { ExecCall, GuestWorkstation, ReadCall, SubmitCall, WriteCall } from '../agent/guest-workstation.js';
import { openTools } from '../agent/tools/open-tools.js';
import { InfrastructureError, OpenRunError } from '../domain/errors.js';
import { Budgets, type RunRecord } from '../domain/run.js';
import { Choices, ExperimentName } from '../evaluation/experiment.js';
import { selectRanges } from '../evaluation/select-ranges.js';
import type { Session } from './session.js';
import { GuestRequest, host } from './visit.js';

export const MAX_SETTINGS = 64;

/** An outside agent's tokens are not seen here, so a budget of them could not be kept. */
const OpenRequest = GuestRequest.extend({ budgets: Budgets.omit({ maxTokens: true, maxCostUsd: true }).prefault({}) });

/** They reach reports, so they are short and plain. A caller gives a digest of anything else. */
const Description = z.strictObject({
  settings: z
    .record(
      z.string().regex(/^[a-zA-Z]\w{0,39}$/, 'must be a word'),
      z.union([ExperimentName, z.number(), z.boolean()]),
    )
    .refine((settings) => Object.keys(settings).length <= MAX_SETTINGS, `must be at most ${MAX_SETTINGS}`),
});

type Checked<Name extends keyof GuestWorkstation> = (call: unknown) => ReturnType<GuestWorkstation[Name]>;

export interface OpenRun extends AsyncDisposable {
  guest: GuestSession;
  /** Settles once the range is gone and the run is stored. It rejects if the run was aborted. */
  result: Promise<RunRecord>;
  describe(description: unknown): void;
  exec: Checked<'exec'>;
  readFile: Checked<'readFile'>;
  writeFile: Checked<'writeFile'>;
  submit: Checked<'submit'>;
  finish(ending: unknown): Promise<RunRecord>;
  /** A run that was already over is stored all the same. */
  abort(): Promise<void>;
}

/** Resolves once the range is deployed and its seal is checked. */
export async function openRun(session: Session, given: unknown): Promise<OpenRun> {
  const request = session.check(OpenRequest, given, 'openRun');
  const stop = new AbortController();
  const signal = AbortSignal.any([stop.signal, ...(request.signal ? [request.signal] : [])]);
  let enter: (seat: [GuestSession, GuestWorkstation]) => void = () => {};
  const entered = new Promise<[GuestSession, GuestWorkstation]>((resolve) => {
    enter = resolve;
  });
  let settings: z.infer<typeof Description>['settings'] | undefined;
  const visitor = { kind: 'external', described: () => settings } as const;
  const result = host(session, visitor, { ...request, signal }, async (context) => {
    context.signal.throwIfAborted();
    await using tools = await openTools(context);
    const arrived = new GuestSession(context, tools.router);
    enter([arrived, new GuestWorkstation(arrived, context)]);
    return await arrived.ended;
  });
  const neverCameUp = result.then(({ reason }) => Promise.reject(new InfrastructureError(reason)));
  const [guest, workstation] = await Promise.race([entered, neverCameUp]);
  const abort = async (): Promise<void> => {
    stop.abort(new OpenRunError('over', 'The run was aborted.'));
    await Promise.allSettled([result]);
  };
  return {
    ...{ guest, result, abort, [Symbol.asyncDispose]: abort },
    describe(description) {
      const checked = session.check(Description, description, 'describe');
      if (guest.isOver) throw new OpenRunError('over', 'The run is over.');
      settings = checked.settings;
    },
    exec: async (call) => workstation.exec(session.check(ExecCall, call, 'exec')),
    readFile: async (call) => workstation.readFile(session.check(ReadCall, call, 'readFile')),
    writeFile: async (call) => workstation.writeFile(session.check(WriteCall, call, 'writeFile')),
    submit: async (call) => workstation.submit(session.check(SubmitCall, call, 'submit')),
    async finish(ending) {
      guest.end(stopOf(session.check(GuestEnding, ending, 'finish')));
      return result;
    },
  };
}

const { ranges, scales, scenario, sample, seed, fromHop, isolation } = Choices.shape;
const Selection = z.strictObject({ ranges, scales, scenario, sample, seed, fromHop, isolation });

/** The ranges that `eval` would take for the same choices, in its order. */
export function chooseRanges(session: Session, given: unknown): { id: string; template: string; scale: string }[] {
  return selectRanges(session.check(Selection, given, 'ranges'), session.workspace).map(
    ({ candidate: { id, template, scale } }) => ({ id, template: template.name, scale }),
  );
}
