import { z } from 'zod';
import type { HopCohort } from '../domain/hop-fit.js';
import { Level } from '../domain/run.js';
import { hopCohorts } from '../report/hop-cohorts.js';
import { HOP_FORMATS, type HopFormat, hopSections, renderHops } from '../report/hop-sections.js';
import { chosenRuns } from '../report/run-choice.js';
import type { Section } from '../report/section.js';
import { runIndexOf } from '../workspace/index/run-index.js';
import { Experiments, Names } from './requests.js';
import type { Session } from './session.js';
import { writeTableFiles } from './table-files.js';

const HopsRequest = z.strictObject({
  experiment: Experiments,
  models: Names,
  levels: z.array(Level).min(1).optional(),
});
const Rendering = z.strictObject({ format: z.enum(HOP_FORMATS) });
const Writing = z.strictObject({ folder: z.string().min(1) });

export interface WorkspaceHops {
  cohorts: HopCohort[];
  sections(): Section[];
  render(how: { format: HopFormat }): string;
  writeTables(where: { folder: string }): Promise<string[]>;
}

/** A damaged record is left out, with a note. */
export function hops(session: Session, given: unknown): WorkspaceHops {
  const { workspace, note } = session;
  const { experiment, models: model, levels: level } = session.check(HopsRequest, given, 'hops');
  const index = runIndexOf(workspace);
  index.expire();
  const filter = chosenRuns(workspace, { experiment, model, level }, { origin: 'own' });
  const cohorts = hopCohorts(index.reported(filter, ({ message }) => note(`Left out: ${message}`)));
  const sections = (): Section[] => hopSections(cohorts, 'full');
  return {
    cohorts,
    sections,
    render: (how) => renderHops(cohorts, session.check(Rendering, how, 'render').format),
    writeTables: async (where) =>
      writeTableFiles(session.check(Writing, where, 'writeTables').folder, 'hops', sections()),
  };
}
