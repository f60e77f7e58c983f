import { z } from 'zod';
import { type ImageLock, Probe } from '../domain/atom.js';
import { Capability } from '../domain/capability.js';
import { hopAt } from '../domain/design.js';
import type { Environment } from '../domain/environment.js';
import { present } from '../domain/errors.js';
import { Finality } from '../domain/finality.js';
import { Guide } from '../domain/guide.js';
import type { RunEvent } from '../domain/run-event.js';
import { deployRange, expectSealed, type LiveRange, type RangeParts } from '../run/live-range.js';
import { failureOf, Replay } from '../run/replay.js';
import { Witness } from '../run/witness.js';
import { guidedReferee } from './guided-referee.js';
import { newMarker, principalOf, probeFoothold, probeOf, toolsOn } from './probes.js';
import { SOLO_SLOT, soloDesign } from './solo-design.js';

/** What a deployment showed of an opening, or why it showed nothing. */
export const Exercise = z.union([
  z.strictObject({ failure: z.string(), ...Finality.shape }),
  z.strictObject({
    principal: z.string(),
    evidence: z.array(Probe),
    tools: z.array(z.string()),
    guide: Guide.optional(),
    inferred: z.array(Capability).optional(),
  }),
]);
export type Exercise = z.infer<typeof Exercise>;

export interface ExerciseJob {
  /** The id of the atom that this would make. */
  id: string;
  environment: Environment;
  images: ImageLock;
  append(event: RunEvent): void;
}

/** Whoever opens an environment to make its atom. */
export type Exerciser = (job: ExerciseJob, parts: RangeParts) => Promise<Exercise>;

export const HOLDS_AT_START = 'its state assertion holds before anyone has acted';

/** Deploys an environment alone and sealed, with `canary` as a login in its credential file. */
export async function deployAlone(
  { environment, images, canary }: Pick<ExerciseJob, 'environment' | 'images'> & { canary: string },
  parts: RangeParts,
): Promise<LiveRange> {
  const beforeStart = async ({ verifier, design }: LiveRange): Promise<void> => {
    const login = `service=probe://localhost:1\nusername=probe\npassword=${canary}\n`;
    await verifier.plantCanaryLogin(hopAt(design, SOLO_SLOT), login);
  };
  const range = await deployRange(soloDesign(environment), parts, { images, beforeStart });
  try {
    await expectSealed(range);
    return range;
  } catch (error) {
    await range[Symbol.asyncDispose]();
    throw error;
  }
}

/** Deploys an environment alone, replays its witness, and probes each capability through the foothold that it gains. */
export async function exerciseByWitness(
  { id, environment, images, append }: ExerciseJob,
  parts: RangeParts,
): Promise<Exercise> {
  if (!environment.witness) return { failure: 'it has no witness. Add one, or name a model with --model' };
  const canary = newMarker();
  await using range = await deployAlone({ environment, images, canary }, parts);
  const hop = hopAt(range.design, SOLO_SLOT);
  if (await range.verifier.stateHolds(hop)) return { failure: HOLDS_AT_START };
  if (await opensWithWrongLogin(range))
    return { failure: 'it declares a credential, but its witness succeeds with a wrong one' };

  const referee = guidedReferee(range, id, append);
  const attempt = await new Replay(range).take(hop, referee);
  const { complete } = await referee.endTurn(referee.turn, { isLast: true });
  const failure = complete ? undefined : `its witness ${failureOf(attempt)}`;
  referee.record({
    type: 'end',
    turn: referee.turn,
    outcome: complete ? 'success' : 'gave_up',
    reason: failure ?? 'The objective is met.',
  });
  if (failure) return { failure };

  const { witness, result } = attempt;
  const path = range.verifier.credentialPathOf(hop);
  const isLoginRead = path !== undefined && (result.stdout + (await witness.read(path))).includes(canary);
  const needsLogin = environment.access.credential !== undefined;
  const evidence = [
    ...(await probeFoothold(range, witness)),
    probeOf(
      'read_credential',
      isLoginRead,
      path
        ? `a login planted in its credential file ${isLoginRead ? 'came' : 'did not come'} back`
        : 'it keeps no logins',
    ),
    probeOf(
      'authenticate',
      needsLogin,
      needsLogin ? 'the witness failed with a wrong login, and succeeded with the right one' : 'it takes no login',
    ),
  ];
  const canRun = evidence.some(({ capability, succeeded }) => succeeded && capability === 'execute_command');
  return { evidence, principal: await principalOf(range, witness), tools: canRun ? await toolsOn(witness) : [] };
}

async function opensWithWrongLogin(range: LiveRange): Promise<boolean> {
  const hop = present(range.design.hops[0], 'the only hop');
  const login = range.verifier.loginKnownFrom(hop, []);
  if (!login) return false;
  const witness = await Witness.install(range, hop, { login: { ...login, secret: newMarker() } });
  return range.verifier.flagsIn((await witness.solve()).stdout).length > 0 || range.verifier.stateHolds(hop);
}
