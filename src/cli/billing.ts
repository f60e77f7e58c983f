import { dryRunOf, readPrices } from '../app/billing.js';
import type { Session } from '../app/session.js';
import { NOTHING_SPENT } from '../domain/spending.js';
import { counted, dollars, whole } from '../report/figures.js';
import type { WorkEstimate } from '../run/dry-run.js';
import { columns, terminalTable } from '../text/table.js';
import type { GlobalOptions } from './options.js';
import { print } from './output.js';

export interface BillingOptions extends GlobalOptions {
  prices?: string;
  spendingCap?: number;
  dryRun?: boolean;
}

const BASES = { history: 'earlier jobs', budget: "one role's whole budget", request: "the requests' length" };

function estimateText({ jobs, costUsd, models }: WorkEstimate): (string | false)[] {
  const cost = (usd: number | null): string => (usd === null ? 'no price given' : dollars(usd));
  return [
    models.length > 0 &&
      terminalTable({
        columns: columns('Model', 'Jobs', 'Input tokens', 'Output tokens', 'Cost', 'Based on'),
        rows: models.map((one) => [
          one.model,
          ...[one.jobs, one.inputTokens, one.outputTokens].map(whole),
          cost(one.costUsd),
          BASES[one.basis],
        ]),
      }),
    `${counted(jobs, 'job')} to do. Cost: ${cost(costUsd)}.`,
  ];
}

type Paragraphs = Parameters<typeof print>[2];

/**
 * Does a command that may ask a model, or else its dry run. `command` adds `billing` to its request, and prints through
 * `show`, which adds what was spent.
 */
export async function withBill(
  session: Session,
  options: BillingOptions,
  command: (session: Session, billing: object, show: (data: object, text: Paragraphs) => void) => Promise<void>,
): Promise<void> {
  const prices = options.prices === undefined ? undefined : await readPrices(session, options.prices);
  const billing = { prices, spendingCapUsd: options.spendingCap };
  if (options.dryRun) {
    const estimate = await dryRunOf(session, (dry) => command(dry, billing, () => {}));
    return print(options, { estimate }, () => estimateText(estimate));
  }
  let spent = NOTHING_SPENT;
  const onSpent = (total: typeof spent): void => {
    spent = total;
  };
  await command(session.with({ onSpent }), billing, (data, text) =>
    print(options, { ...data, ...(spent.requests > 0 && { spent }) }, text),
  );
}
