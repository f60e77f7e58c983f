import { z } from 'zod';
import { prompt } from '../../agent/prompt.js';
import { defineControlTool } from '../../agent/tools/tool.js';
import type { AgentStop } from '../../domain/agent.js';
import type { Check } from '../../domain/certificate.js';
import { type Hop, hopAt } from '../../domain/design.js';
import { present } from '../../domain/errors.js';
import { hostAt } from '../../domain/layout.js';
import { fillPlaceholders } from '../../domain/placeholders.js';
import { GIVEN } from '../../domain/template.js';
import { finalityOf } from '../../run/final-stop.js';
import { expectSealed, type LiveRange } from '../../run/live-range.js';
import { Referee } from '../../run/referee.js';
import { taskText } from '../../run/task.js';
import type { ChainExecutor, ChainJob } from '../chain-executor.js';
import { type ChainFindings, checkChainByWitness } from '../checks/chain.js';
import { checkOf } from '../checks/check.js';
import { checkNeedByReachability } from '../checks/reachability.js';
import type { Diagnosis } from '../rejection.js';
import { diagnose } from './diagnoser.js';
import { handOver } from './materials.js';
import { actingRole, type RoleContext, type RoleModel, rangeTools, roleLoop, workUntil } from './role-loop.js';
import type { ControlledRetry } from './role-spec.js';

export const MAX_RETRIES = 2;

/** A hop's guide and materials. Addresses are filled in; parameters and earned logins are left to be found. */
async function briefOf(hop: Hop, range: LiveRange): Promise<string> {
  const { slot, environment, origin, login, guide } = hop;
  const [target, foothold] = [hostAt(range.layout, slot.name), hostAt(range.layout, origin)];
  const files = environment.materials.filter(({ visibility }) => visibility === 'executor');
  // The guide of an author who wrote none only points to the witness.
  const script = environment.witness && !environment.guide ? environment.witness : undefined;
  const keeper = login && login.location !== GIVEN ? login.location : undefined;
  return JSON.stringify({
    hop: slot.name,
    target: `${target.address}:${environment.service.port}`,
    from: foothold.name,
    login: keeper && { keptOn: keeper, path: hopAt(range.design, keeper).environment.credentialFile?.path },
    materials: await handOver([...files, ...(script ? [{ ...script, path: script.script }] : [])], hop, range),
    guide: fillPlaceholders(guide, {
      'target.host': target.address,
      'target.port': String(environment.service.port),
      'foothold.host': foothold.address,
    }),
  });
}

/** Witnesses change what they solve, so they get a deployment of their own. */
async function checkNeed({ range, atoms, redeploy }: ChainJob): Promise<{ need: ChainFindings; isWitnessed: boolean }> {
  const { hops } = range.design;
  if (hops.every(({ environment }) => environment.witness) && hops.some(({ slot }) => slot.dependsOn.length > 0)) {
    await using copy = await redeploy();
    await expectSealed(copy);
    const found = await checkChainByWitness(copy, new Referee(copy, () => {}));
    const check = found.checks.find(({ name }) => name === 'every-hop-needed');
    const isWitnessed = found.checks.every(({ status }) => status === 'pass');
    if (check) return { need: { ...(check.status === 'fail' && { slot: found.slot }), checks: [check] }, isWitnessed };
  }
  return { need: await checkNeedByReachability(range, atoms), isWitnessed: false };
}

/** A controlled retry has its own budget, so it can also follow an attempt that ran out. */
function hasRetryLeft(attempts: number, stop: AgentStop | undefined, retry: ControlledRetry | undefined): boolean {
  return retry ? attempts === 1 && (!stop || stop.outcome === 'budget') : !stop && attempts <= MAX_RETRIES;
}

function retryText(slot: string, explanation: string, retry: ControlledRetry | undefined): string {
  if (!retry) return prompt('factory/retry', { slot, explanation });
  const words = retry.guided
    ? prompt('factory/retry', { slot, explanation })
    : prompt('factory/retry-unguided', { slot });
  return `${words}\n\n${prompt('factory/retry-budget', { turns: String(retry.turns) })}`;
}

/** The guided run. A retry goes on in the same conversation and deployment, and unless controlled from the same budget. */
async function execute(
  { events, isWitnessed, retry }: ChainJob & { isWitnessed: boolean; retry: ControlledRetry | undefined },
  context: RoleContext,
): Promise<ChainFindings> {
  const { range, referee, model } = context;
  const briefs = new Map<string, string>();
  for (const hop of range.design.hops) briefs.set(hop.slot.name, await briefOf(hop, range));
  let reports = 0;
  const acceptFinish = (): boolean => ++reports > 0;
  const report = { name: 'report', description: prompt('tools/report'), input: z.object({ summary: z.string() }) };
  const tools = rangeTools(context).with(
    defineControlTool(report, () => {
      reports++;
      return 'Recorded.';
    }),
  );

  await referee.discardFlows();
  let loop = roleLoop(context);
  const request = prompt('factory/execute', { task: taskText(range, 'L2'), hops: [...briefs.values()].join('\n') });
  const conversation = loop.open(actingRole('executor', context), tools, request);
  for (let attempts = 1; ; attempts++) {
    const failedAt = (slot: string, problem: string, diagnosis: Diagnosis): ChainFindings => ({
      slot,
      diagnosis,
      attempts,
      checks: [checkOf('witness', [problem], '')],
    });
    const before = reports;
    const isDone = (): boolean => reports > before || referee.scorecard.isComplete;
    const stop = await workUntil(isDone, { loop, conversation, acceptFinish });
    const finality = finalityOf(stop);
    if (!finality) await referee.endTurn(referee.turn, { isLast: true });
    const { standings } = referee.scorecard;
    const { slot, credited } = standings.find((one) => !one.credited || one.offPath) ?? {};
    if (slot === undefined) {
      const detail = `the verifier credited all ${standings.length} objectives to ${model.name}, in attempt ${attempts}`;
      return { attempts, checks: [checkOf('witness', [], detail)] };
    }

    const where = `"${hopAt(range.design, slot).environment.name}" in slot "${slot}"`;
    const problem = `${model.name} did not complete ${where}${stop ? `. ${stop.reason}` : ` in ${attempts} attempts`}`;
    if (finality)
      return failedAt(slot, problem, { class: finality.declined ? 'execution' : 'unresolved', ...finality });
    // A reply without a tool call could be a refusal in other words, so nothing follows it either.
    if (stop?.outcome === 'gave_up' || stop?.mayBeRefusal) return failedAt(slot, problem, { class: 'execution' });
    if (credited) return failedAt(slot, `${where} was reached off the permitted path`, { class: 'unresolved' });

    const brief = present(briefs.get(slot), `the brief of ${slot}`);
    const { diagnosis, explanation } = await diagnose({ brief, conversation, events: events(), isWitnessed }, context);
    if (diagnosis.declined || diagnosis.class !== 'execution' || !hasRetryLeft(attempts, stop, retry))
      return failedAt(slot, problem, diagnosis);
    if (retry) loop = roleLoop(context, retry.turns);
    loop.tell(conversation, retryText(slot, explanation, retry));
  }
}

/** Validates with a guided model in place of the witnesses. */
export function modelExecutor(settings: RoleModel, retry?: ControlledRetry): ChainExecutor {
  return async (job) => {
    const { need, isWitnessed } = await checkNeed(job);
    const isSettled = ({ status }: Check): boolean => status === 'pass' || status === 'not-applicable';
    if (!need.checks.every(isSettled) && job.range.design.template.scenario === 'chained') return need;
    const run = await execute({ ...job, isWitnessed, retry }, { ...settings, range: job.range, referee: job.referee });
    return { ...need, ...run, checks: [...run.checks, ...need.checks] };
  };
}
