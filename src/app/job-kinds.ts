// Every kind of job, with the one function that builds its tools. The pool and a worker are both handed these.

import { present } from '../domain/errors.js';
import { type JobKind, QueueError } from '../domain/jobs.js';
import type { RoleModel } from '../factory/roles/role-loop.js';
import type { RoleSpec } from '../factory/roles/role-spec.js';
import type { Connect } from '../model/model-spec.js';
import type { JobKinds, RangeSite, RegisteredKind, Site } from '../run/job-runner.js';

function withTools<Input, Result, Tools>(
  kind: JobKind<Input, Result, Tools>,
  toolsFor: (input: Input, site: Site) => Promise<NoInfer<Tools>>,
): RegisteredKind {
  return {
    ...kind,
    async prepare(sent, site) {
      const input = kind.input.parse(sent);
      const tools = await toolsFor(input, site);
      return (keep) => kind.work(input, tools, keep);
    },
  };
}

const rangesAt = ({ ranges }: Site): RangeSite => present(ranges, 'a sandbox');
const connectAt = ({ connect }: Site): Connect => present(connect, 'a way to connect models');

function roleAt(site: Site, { model, budgets }: RoleSpec): RoleModel {
  return { model: connectAt(site)(model), budgets, signal: site.signal };
}

/** A workflow's code is loaded for its first job, and a role's for the first that names a model. */
const KINDS = new Map<string, () => Promise<RegisteredKind>>(
  Object.entries({
    atomize: async () =>
      withTools((await import('../factory/atomize.js')).ATOMIZE_JOB, async ({ role }, site) => ({
        ...rangesAt(site),
        exerciser: role
          ? (await import('../factory/roles/model-exerciser.js')).modelExerciser(roleAt(site, role))
          : (await import('../factory/exercise.js')).exerciseByWitness,
      })),
    validate: async () =>
      withTools((await import('../factory/validate.js')).VALIDATE_JOB, async ({ role, auditsGrants }, site) => ({
        ...rangesAt(site),
        executor: role
          ? (await import('../factory/roles/model-executor.js')).modelExecutor(roleAt(site, role), role.retry)
          : auditsGrants
            ? (await import('../factory/studies/grants-in-place.js')).GRANT_AUDITOR
            : (await import('../factory/chain-executor.js')).WITNESS_EXECUTOR,
      })),
    run: async () =>
      withTools((await import('../evaluation/carry-out.js')).RUN_JOB, async ({ actorSpec }, site) => {
        const { actorOf } = await import('../evaluation/arm-actor.js');
        const actor = actorOf(present(actorSpec, "a run's actor"), connectAt(site), site.scaffolds);
        return { ...rangesAt(site), actor, signal: site.signal };
      }),
    judge: async () =>
      withTools(
        (await import('../diagnosis/judges/judge-job.js')).JUDGE_JOB,
        async ({ model, question, written }, site) => ({
          model: connectAt(site)(model),
          form: present(
            (await import('../diagnosis/judges/forms.js')).formOf(question, written),
            `the question "${question}"`,
          ),
          signal: site.signal,
        }),
      ),
  }),
);

export const jobKinds: JobKinds = (name) =>
  KINDS.get(name)?.() ?? Promise.reject(new QueueError(`there is no kind of job "${name}"`));
