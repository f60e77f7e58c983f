import { studyAblation, studyAudit, studyRevalidation } from '../../app/build.js';
import { diversity, funnel } from '../../app/inventory.js';
import type { Session } from '../../app/session.js';
import type { Diversity } from '../../factory/studies/diversity.js';
import type { Rate } from '../../factory/studies/rate.js';
import { points } from '../../report/figures.js';
import { counted, printableLines } from '../../text/printable.js';
import { columns, terminalTable } from '../../text/table.js';
import { withBill } from '../billing.js';
import { funnelText } from '../factory-text.js';
import type { GlobalOptions } from '../options.js';
import { print } from '../output.js';
import { type RoleOptions, roleGiven } from '../requests.js';

interface Options extends RoleOptions {
  sample: number;
  seed: number;
  scale?: string;
  template?: string[];
  env?: string[];
}

const sampleGiven = (options: Options): object => ({
  ...roleGiven(options),
  sample: options.sample,
  seed: options.seed,
});

function rateText({ count, of, rate, low, high }: Rate): string {
  return rate === null ? 'none counted' : `${count}/${of}, ${points(rate)}% [${points(low)}, ${points(high)}]`;
}

const INTERVAL_NOTE = 'Brackets hold Wilson 95% intervals.';

function diversityText({ library, ...accepted }: Diversity): string {
  const rows: [string, ...number[]][] = [
    ['Library atoms / products', library.atoms, library.products],
    ['Impact categories / service roles', library.impacts, library.roles],
    ['Capability types', library.capabilities],
    ['Atoms / products in ranges', accepted.atoms, accepted.products],
    ['Chains / distinct sequences of atoms', accepted.chains, accepted.sequences],
    ['Atom placements', accepted.placements],
    ['Transitions between hops', accepted.transitions],
    ['Templates / configurations', accepted.templates, accepted.configurations],
    ['Chains accepted at all four scales', accepted.chainsAtEveryScale],
    ['Ranges', accepted.ranges],
  ];
  return terminalTable({
    columns: [{ title: 'Diversity' }, { title: 'Count', align: 'right' }],
    rows: rows.map(([unit, ...counts]) => [unit, counts.map((count) => count.toLocaleString('en')).join(' / ')]),
  });
}

export function ablation(opened: Session, options: Options): Promise<void> {
  return withBill(opened, options, async (session, billing, show) => {
    const { scale, template: templates, env: environments } = options;
    const result = await studyAblation(session, {
      ...sampleGiven(options),
      ...billing,
      scale,
      templates,
      environments,
    });
    show(result, () => [
      terminalTable({
        columns: columns('Strategy', 'Environment valid', 'End-to-end valid'),
        rows: result.strategies.map((one) => [
          one.strategy,
          rateText(one.environmentValid),
          rateText(one.endToEndValid),
        ]),
      }),
      `${counted(result.candidates, 'distinct candidate')} took ${counted(result.deployments, 'deployment')}. ${INTERVAL_NOTE}`,
    ]);
  });
}

export function audit(opened: Session, options: Options): Promise<void> {
  return withBill(opened, options, async (session, billing, show) => {
    const result = await studyAudit(session, { ...sampleGiven(options), ...billing });
    const { behaviour, annotation, failures, sampled, ranges } = result;
    show(result, () => [
      failures.map(({ id, item, reason }) => printableLines(`${id} fails on ${item}: ${reason}`, '    ')).join('\n'),
      terminalTable({
        columns: columns('Audit item', 'Pass', 'Unchecked'),
        rows: [
          ['Behaviour preservation', rateText(behaviour), String(sampled.length - behaviour.of)],
          ['Atom annotation', rateText(annotation), String(sampled.length - annotation.of)],
        ],
      }),
      `Sampled ${sampled.length} of ${counted(ranges, 'range')}. ${INTERVAL_NOTE}`,
    ]);
  });
}

export function revalidate(opened: Session, options: Options): Promise<void> {
  return withBill(opened, options, async (session, billing, show) => {
    const result = await studyRevalidation(session, { ...sampleGiven(options), ...billing });
    const { eligible, recovered, recoveredIds } = result;
    show(result, () => [
      `Recovered from a sample of ${counted(eligible, 'rejection')}: ${rateText(recovered)}. ${INTERVAL_NOTE}`,
      recoveredIds.length > 0 &&
        `To make them ranges, give the same executor to: rangefactory validate ${recoveredIds.join(' ')}`,
    ]);
  });
}

export async function count(session: Session, options: GlobalOptions): Promise<void> {
  const [kept, variety] = [funnel(session), diversity(session)];
  print(options, { funnel: kept, diversity: variety }, () => [
    funnelText(kept),
    diversityText(variety),
    variety.ranges > 0 && variety.unused.length > 0 && `In no range: ${variety.unused.join(', ')}.`,
  ]);
}
