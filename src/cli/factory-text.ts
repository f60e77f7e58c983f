import type { Validation } from '../app/build.js';
import type { Composition } from '../composer/compose.js';
import type { Candidate } from '../domain/candidate.js';
import { verifiedGrants } from '../domain/capability.js';
import type { Certificate } from '../domain/certificate.js';
import { depthsOf } from '../domain/slot-graph.js';
import type { AtomizeResult } from '../factory/atomize.js';
import type { Stage } from '../factory/funnel.js';
import { counted, printableLines } from '../text/printable.js';
import { columns, terminalTable } from '../text/table.js';

/** An atom's id is its environment's name and a hash. */
export const environmentOf = (atom: string): string => atom.replace(/-[0-9a-f]+$/, '');

/** Objectives of one depth stand side by side. */
export function chainText({ bindings, template }: Candidate): string {
  const depths = depthsOf(template.slots);
  const levels: string[][] = [];
  for (const { slot, atom } of bindings) {
    const index = (depths.get(slot) ?? 1) - 1;
    levels[index] = [...(levels[index] ?? []), environmentOf(atom)];
  }
  return levels.map((level) => level.join(' + ')).join(' > ');
}

export function atomsText(results: readonly AtomizeResult[]): string[] {
  const rows = results.flatMap((result) => {
    if (!('atom' in result)) return [];
    const { grants } = result.atom;
    const names = (some: typeof grants): string => some.map(({ capability }) => capability).join(', ');
    const unverified = names(grants.filter(({ evidenceLevel }) => evidenceLevel !== 'verified'));
    return [
      [
        result.name,
        grants[0]?.principal ?? '',
        (names(verifiedGrants(grants)) || 'none') + (unverified && ` (unverified: ${unverified})`),
      ],
    ];
  });
  return [
    rows.length > 0 ? terminalTable({ columns: columns('Atom', 'Principal', 'Verified grants'), rows }) : '',
    results
      .flatMap((result) =>
        'failure' in result ? printableLines(`${result.file}: no atom: ${result.failure}`, '    ') : [],
      )
      .join('\n'),
  ];
}

export function prunedText({ pruned, proposals, compatible, compatibleIsLowerBound }: Composition): string {
  const reasons = Object.entries(pruned)
    .filter(([, count]) => count > 0)
    .sort(([, a], [, b]) => b - a);
  const why =
    reasons.length > 0
      ? ` Pruned: ${reasons.map(([reason, count]) => `${count.toLocaleString('en')} for ${reason}`).join(', ')}.`
      : '';
  const bound = compatibleIsLowerBound ? 'at least ' : '';
  return `${counted(proposals, 'proposal')} gave ${bound}${counted(compatible, 'compatible chain')}.${why}`;
}

export function candidatesText(
  candidates: readonly Candidate[],
  certificates?: ReadonlyMap<string, Certificate>,
): string {
  const status = (certificate?: Certificate): string =>
    certificate ? (certificate.rejection ? `rejected (${certificate.rejection.class})` : 'range') : 'candidate';
  return terminalTable({
    columns: [
      ...columns('Id', 'Template', 'Scale'),
      { title: 'Hosts', align: 'right' },
      ...columns(...(certificates ? ['Status'] : []), 'Chain'),
    ],
    rows: candidates.map((one) => [
      one.id,
      one.template.name,
      one.scale,
      String(one.hosts),
      ...(certificates ? [status(certificates.get(one.id))] : []),
      chainText(one),
    ]),
  });
}

export function rejectionsText(rejected: Validation['rejected']): string {
  return rejected.map((one) => printableLines(`${one.id} rejected (${one.class}): ${one.reason}`, '    ')).join('\n');
}

export function funnelText(stages: readonly Stage[]): string {
  const rows = stages.map(({ name, from, to, share, meaning }) => [
    name,
    counted(...from),
    counted(...to),
    share === null ? '' : `${(100 * share).toFixed(1)}% ${meaning}`,
  ]);
  return terminalTable({ columns: columns('Stage', 'In', 'Out', 'Rate'), rows });
}
