import type { ReactNode } from 'react';
import { link } from '../data/location.js';
import type { Overview } from '../data/shapes.js';
import { counted, percent, UNKNOWN, whole } from '../parts/figures.js';

/** The count of compatible chains is a decimal string, and may be too great for a number. */
function great(digits: string): string {
  return digits.length > 9 ? `${digits[0]}.${digits.slice(1, 3)}e${digits.length - 1}` : whole(Number(digits));
}

export function Funnel({ overview: { funnel, runs } }: { overview: Overview }): ReactNode {
  const { environments, untried, atoms, composition, validated, unvalidated, ranges } = funnel;
  const share = (part: number, all: number, what: string): string => (all > 0 ? `${percent(part / all)} ${what}` : '');
  const steps: [label: string, figure: string, remark: string, href?: string][] = [
    ['Environments', whole(environments), 'in the library'],
    ['Atoms', whole(atoms), untried > 0 ? `${whole(untried)} not yet tried` : share(atoms, environments, 'of them')],
    [
      'Proposals',
      composition ? whole(composition.proposals) : UNKNOWN,
      composition ? share(composition.pruned, composition.proposals, 'pruned') : '',
    ],
    [
      'Compatible',
      composition ? great(composition.compatible) : UNKNOWN,
      composition ? `chains${composition.compatibleIsLowerBound ? ', at least' : ''}` : '',
    ],
    [
      'Candidates',
      composition ? whole(composition.candidates) : UNKNOWN,
      composition ? `of ${counted(composition.chains, 'chain')}` : '',
      link('ranges'),
    ],
    [
      'Ranges',
      whole(ranges),
      unvalidated > 0
        ? `${whole(unvalidated)} of ${whole(validated + unvalidated)} not yet validated`
        : validated > 0
          ? `of ${whole(validated)} validated`
          : '',
      link('ranges', { status: 'range' }),
    ],
    ['Runs', whole(runs.own), runs.imported > 0 ? `and ${whole(runs.imported)} imported` : '', link('runs')],
  ];
  return (
    <ol className="funnel" aria-label="Construction funnel">
      {steps.map(([label, figure, remark, href]) => (
        <li key={label}>
          <a href={href}>
            <span>{label}</span>
            <b>{figure}</b>
            <small>{remark}</small>
          </a>
        </li>
      ))}
    </ol>
  );
}
