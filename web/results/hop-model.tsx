import type { ReactNode } from 'react';
import type { HopEffect } from '../../src/domain/hop-fit.js';
import { atomName } from '../../src/report/atom-name.js';
import { type Effect, EffectPlot } from '../charts/effect-plot.js';
import { Figure } from '../charts/figure.js';
import { changed, go, type Params } from '../data/location.js';
import type { Resource } from '../data/resource.js';
import type { HopsView } from '../data/shapes.js';
import { Card } from '../parts/card.js';
import { counted } from '../parts/figures.js';
import { Empty, Loaded } from '../parts/notices.js';
import type { Cohort } from './cohort.js';
import { FoldedTable } from './section-table.js';

const TITLE = 'Hard hop, or long horizon?';

type Fitted = HopsView['cohorts'][number];

function effectsOf({ fit, atoms }: Fitted, runsOf: Cohort['runsOf']): Effect[] {
  const cost = (label: string, effect: HopEffect | null | undefined): Effect[] =>
    effect ? [{ key: label, label, isLeading: true, ...effect }] : [];
  return [
    ...cost('Each earlier hop', fit?.depth.cost),
    ...(fit?.scales ?? []).flatMap(({ scale, against, cost: effect }) =>
      cost(`Scale ${scale}, against ${against}`, effect),
    ),
    ...(fit?.atoms ?? []).map(({ atom, difficulty }) => ({
      key: atom,
      label: atomName(atom, atoms),
      isLeading: false,
      href: runsOf({ atom }),
      ...difficulty,
    })),
  ];
}

function Fit({
  view: { cohorts, refused },
  cohort,
  params,
}: {
  view: HopsView;
  cohort: Cohort;
  params: Params;
}): ReactNode {
  const shown = cohorts.find(({ conditions }) => conditions === (params.fit ?? cohort.conditions)) ?? cohorts[0];
  if (!shown)
    return (
      <Card title={TITLE}>
        {refused ? (
          <Empty>No fit was made: {refused}</Empty>
        ) : (
          <Empty command="eval --agent react --model PROVIDER/NAME">
            There are no runs to fit. Baselines are left out.
          </Empty>
        )}
      </Card>
    );
  const choice = cohorts.length > 1 && (
    <select
      aria-label="Runs fitted"
      className="long"
      value={shown.conditions}
      onChange={({ target }) => go(changed({ fit: target.value }))}
    >
      {cohorts.map(({ conditions }) => (
        <option key={conditions}>{conditions}</option>
      ))}
    </select>
  );
  const hint = `${counted(shown.runs, 'run')}, at every level`;
  const notes = shown.sections[0]?.notes ?? [];
  if (!shown.fit)
    return (
      <Card title={TITLE} hint={hint} actions={choice}>
        <Empty>{notes[0]}</Empty>
      </Card>
    );
  const reading =
    'Marks are in logits, with 95% intervals. Further right is harder. The costs come first, and then each atom’s difficulty.';
  return (
    <>
      <Figure
        title={TITLE}
        hint={hint}
        variant=""
        conditions={shown.conditions}
        actions={choice}
        note={[...notes, reading].join(' ')}
      >
        {(width) => <EffectPlot label={TITLE} width={width} effects={effectsOf(shown, cohort.runsOf)} />}
      </Figure>
      <Card title="The hop model’s tables" hint="As the hops command prints them">
        <div>
          {shown.sections.map((section) => (
            <FoldedTable
              key={section.title}
              section={{ ...section, subtitle: undefined, notes: section === shown.sections[0] ? [] : section.notes }}
            />
          ))}
        </div>
      </Card>
    </>
  );
}

/** Without `hops` the runs are so many that the reader must ask for the fit, which holds up the server meanwhile. */
export function HopModel({
  hops,
  cohort,
  params,
}: {
  hops: Resource<HopsView> | undefined;
  cohort: Cohort;
  params: Params;
}): ReactNode {
  if (hops) return <Loaded from={hops}>{(view) => <Fit {...{ view, cohort, params }} />}</Loaded>;
  return (
    <Card title={TITLE}>
      <Empty>
        A fit over this many runs takes some seconds. <a href={changed({ fit: cohort.conditions })}>Fit them</a>
      </Empty>
    </Card>
  );
}
