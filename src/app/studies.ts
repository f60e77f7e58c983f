// The verbs that measure the factory itself.
import { z } from 'zod';
import { Scale } from '../domain/template.js';
import { selectRuns } from '../exchange/quality-control.js';
import type { Funnel } from '../factory/funnel.js';
import { type Ablation, ablation as ablationWith } from '../factory/studies/ablation.js';
import { type Attempts, attempts as attemptsWith } from '../factory/studies/attempts.js';
import { type Audit, audit as auditWith } from '../factory/studies/audit.js';
import { type ConstructionCost, constructionCostOf } from '../factory/studies/construction-cost.js';
import { type CorpusOutcomes, corpusOutcomesOf } from '../factory/studies/corpus-outcomes.js';
import { type Diversity, diversityOf } from '../factory/studies/diversity.js';
import { corpusSection, costSections, diversitySection, funnelSection } from '../factory/studies/inventory-sections.js';
import { type Recurrence, recurrence as recurrenceWith } from '../factory/studies/recurrence.js';
import { type Retries, retries as retriesWith } from '../factory/studies/retries.js';
import { type Revalidation, revalidate as revalidateWith } from '../factory/studies/revalidation.js';
import type { SampleOptions } from '../factory/studies/sample.js';
import {
  ablationSection,
  attemptsSection,
  auditSection,
  recurrenceSection,
  retriesSection,
  revalidationSection,
} from '../factory/studies/sample-sections.js';
import { experimentsNamed } from '../report/experiment-names.js';
import type { Section } from '../report/section.js';
import type { WorkflowParts } from '../run/workflow-parts.js';
import { RoleRequest, withParts } from './build.js';
import { funnel as funnelIn } from './inventory.js';
import { Experiments, Names, Signal } from './requests.js';
import type { Session } from './session.js';
import { writeTableFiles } from './table-files.js';

export interface Studied<Data> {
  /** Such as `study ablation`. It starts the names of the tables' files. */
  command: string;
  data: Data;
  sections: Section[];
}
export type Study<Data> = (session: Session, given: unknown) => Promise<Studied<Data>>;

const names = Names.transform((given) => given ?? []);
const SampleRequest = RoleRequest.extend({ sample: z.int().positive().default(150), seed: z.int().min(0).default(0) });
const ChainRequest = SampleRequest.extend({
  sample: z.int().positive().default(200),
  scale: Scale.default('none'),
  templates: names,
  environments: names,
});
const RetriesRequest = ChainRequest.extend({ retryTurns: z.int().positive().default(100) });
const CorpusRequest = z.strictObject({ experiment: Experiments, signal: Signal });
const NoRequest = z.strictObject({});
const Writing = z.strictObject({ folder: z.string().min(1) });

/** A study that deploys. Its table says who acted, so that a replay's figures are not taken for a model's. */
function deploying<Request extends z.infer<typeof SampleRequest>, Data>(
  name: string,
  schema: z.ZodType<Request>,
  carryOut: (options: NoInfer<Request> & SampleOptions, parts: WorkflowParts) => Promise<Data>,
  sectionOf: (data: Data) => Section,
): Study<Data> {
  return async (session, given) => {
    const request = session.check(schema, given, `studies.${name}`);
    const data = await withParts(session, 'study', request, (parts, role) => carryOut({ ...request, role }, parts));
    const subtitle = request.model ? `executor ${request.model.model}` : 'witness replay';
    return { command: `study ${name}`, data, sections: [{ ...sectionOf(data), subtitle }] };
  };
}

export const ablation: Study<Ablation> = deploying('ablation', ChainRequest, ablationWith, ablationSection);
export const attempts: Study<Attempts> = deploying('attempts', ChainRequest, attemptsWith, attemptsSection);
export const retries: Study<Retries> = deploying('retries', RetriesRequest, retriesWith, retriesSection);
export const recurrence: Study<Recurrence> = deploying('recurrence', ChainRequest, recurrenceWith, recurrenceSection);
export const audit: Study<Audit> = deploying('audit', SampleRequest, auditWith, auditSection);
export const revalidate: Study<Revalidation> = deploying(
  'revalidate',
  SampleRequest,
  revalidateWith,
  revalidationSection,
);

export const funnel: Study<{ funnel: Funnel; diversity: Diversity }> = async (session, given) => {
  session.check(NoRequest, given, 'studies.funnel');
  const data = { funnel: await funnelIn(session), diversity: diversityOf(session.workspace) };
  return { command: 'study funnel', data, sections: [funnelSection(data.funnel), diversitySection(data.diversity)] };
};

export const cost: Study<ConstructionCost> = async (session, given) => {
  session.check(NoRequest, given, 'studies.cost');
  const data = constructionCostOf(session.workspace);
  return { command: 'study cost', data, sections: costSections(data) };
};

export const corpus: Study<CorpusOutcomes> = async (session, given) => {
  const { workspace } = session;
  const { experiment, signal } = session.check(CorpusRequest, given, 'studies.corpus');
  const experiments = experimentsNamed(workspace, experiment);
  const selection = await selectRuns(workspace, {
    withValidations: true,
    wanted: experiments && { experiment: experiments },
    signal,
  });
  for (const message of selection.unreadable) session.note(`Left out: ${message}`);
  const data = corpusOutcomesOf(selection);
  return { command: 'study corpus', data, sections: [corpusSection(data)] };
};

export async function writeTables(
  session: Session,
  { command, sections }: Studied<unknown>,
  given: unknown,
): Promise<string[]> {
  return writeTableFiles(session.check(Writing, given, 'writeTables').folder, command, sections);
}
