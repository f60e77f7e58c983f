import { counted, dollars, whole } from './figures.js';
import type { Spending } from './report.js';
import { columns, type Section } from './section.js';

const nameOf = ({ experiment, work }: Spending): string => experiment ?? `(${work})`;

/** As when another harness, such as Inspect, asked the model. */
const isUnmetered = ({ tokens, unpricedRequests }: Spending): boolean => tokens === 0 && unpricedRequests > 0;

function notesOn(spending: Spending): string[] {
  const { notCounted, guessedUsd, unpricedRequests } = spending;
  const name = nameOf(spending);
  const parts: [number | undefined, string][] = [
    [notCounted?.unfinishedUsd, 'runs that have no outcome yet'],
    [notCounted?.failedUsd, 'attempts that failed or were cut short'],
    [notCounted?.setAsideUsd, 'runs that were set aside'],
    [notCounted?.unreadableUsd, 'runs whose records cannot be read'],
  ];
  const lost = parts.flatMap(([usd, what]) => (usd ? `${dollars(usd)} on ${what}` : []));
  return [
    lost.length > 0 && `Not counted in ${name}: ${lost.join(', ')}.`,
    guessedUsd > 0 && `Replies of ${name} that came with no count may add about ${dollars(guessedUsd)}.`,
    unpricedRequests > 0 &&
      (isUnmetered(spending)
        ? `No tokens were recorded for ${name}, so its cost is unknown. If another harness asked the model, see its log.`
        : `The cost of ${name} leaves out ${counted(unpricedRequests, 'request')} with no price.`),
  ].filter((note) => note !== false);
}

export function spendingSection(all: readonly Spending[]): Section {
  return {
    title: 'All spending',
    table: {
      columns: columns(['Experiment'], ['Tokens', 'Counted', 'Not counted', 'Total']),
      rows: all.map((one) => [
        nameOf(one),
        isUnmetered(one) ? 'unknown' : whole(one.tokens),
        ...[one.countedUsd, one.notCountedUsd, one.totalUsd].map((usd) =>
          one.totalUsd === 0 && one.unpricedRequests + one.guessedUsd > 0 ? 'unknown' : dollars(usd),
        ),
      ]),
    },
    notes: all.flatMap(notesOn),
  };
}

/** What a spending cap left undone, and what that means for the score. */
export function cutStatements(all: readonly Spending[]): string[] {
  return all.flatMap(({ experiment, cut }) => {
    if (!cut) return [];
    const effect =
      cut.cutShort > 0
        ? 'A long run is likelier to be cut short, so the score may lean toward cheap runs until they are done.'
        : 'Runs were started in the planned order, whatever their cost.';
    return `The spending cap of $${cut.capUsd} stopped ${experiment}: ${counted(cut.notStarted, 'run')} not started, and ${whole(cut.cutShort)} cut short. ${effect}`;
  });
}
