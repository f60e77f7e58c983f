import type { Session } from '../../app/session.js';
import * as study from '../../app/studies.js';
import { terminalSection } from '../../report/terminal-report.js';
import { printableLines } from '../../text/printable.js';
import { advice } from '../advice.js';
import { withBill } from '../billing.js';
import { interruptible } from '../interruption.js';
import type { GlobalOptions } from '../options.js';
import { print } from '../output.js';
import { type RoleOptions, roleGiven } from '../requests.js';
import { saveTables, type TableOptions } from '../save-tables.js';

interface Options extends RoleOptions, TableOptions {
  sample: number;
  seed: number;
  scale?: string;
  template?: string[];
  env?: string[];
  retryTurns?: number;
}
type Command<Given> = (session: Session, options: Given) => Promise<void>;

const tablesText = ({ sections }: study.Studied<unknown>): string[] =>
  sections.filter(({ table }) => table.rows.length > 0).map(terminalSection);

/** `remarks` follow the tables, on a terminal alone. */
function deploying<Data extends object>(
  verb: study.Study<Data>,
  remarks: (data: Data, options: GlobalOptions) => string | false = () => false,
): Command<Options> {
  return (opened, options) =>
    withBill(opened, options, async (session, billing, show) => {
      const { sample, seed, scale, template: templates, env: environments, retryTurns } = options;
      const chains = { ...(scale && { scale, templates, environments }), ...(retryTurns && { retryTurns }) };
      const studied = await verb(session, { ...roleGiven(options), ...billing, sample, seed, ...chains });
      show(studied.data, () => [...tablesText(studied), remarks(studied.data, options)]);
      if (!options.dryRun) await saveTables(session, options, studied.command, () => studied.sections);
    });
}

function counting<Given extends GlobalOptions & TableOptions>(
  verb: study.Study<object>,
  requestOf: (options: Given) => object = () => ({}),
): Command<Given> {
  return async (session, options) => {
    const studied = await verb(session, requestOf(options));
    print(options, studied.data, () => tablesText(studied));
    await saveTables(session, options, studied.command, () => studied.sections);
  };
}

export const ablation = deploying(study.ablation);
export const attempts = deploying(study.attempts);
export const retries = deploying(study.retries);
export const recurrence = deploying(study.recurrence);
export const audit = deploying(study.audit, ({ failures }) =>
  failures.map(({ id, item, reason }) => printableLines(`${id} fails on ${item}: ${reason}`, '    ')).join('\n'),
);
export const revalidate = deploying(
  study.revalidate,
  ({ recoveredIds: ids }, options) =>
    ids.length > 0 &&
    advice(options, `To make them ranges, give the same executor to: rangefactory validate ${ids.join(' ')}`),
);
export const funnel = counting(study.funnel);
export const cost = counting(study.cost);
export const corpus = counting<GlobalOptions & TableOptions & { experiment?: string[] }>(
  study.corpus,
  ({ experiment }) => ({ experiment, signal: interruptible() }),
);
