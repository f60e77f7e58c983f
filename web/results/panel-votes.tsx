import type { ReactNode } from 'react';
import { grouped, type NonEmpty } from '../../src/domain/grouped.js';
import type { Chart } from '../charts/chart.js';
import { Figure } from '../charts/figure.js';
import { Matrix, type MatrixProps } from '../charts/matrix.js';
import { changed, go, link, type Params } from '../data/location.js';
import type { PanelVotes, ResultsView } from '../data/shapes.js';
import { withoutProvider } from '../parts/badges.js';
import { Card } from '../parts/card.js';
import { counted, words } from '../parts/figures.js';
import { damagedJudgmentsText, Empty } from '../parts/notices.js';
import { usePage } from '../parts/use-page.js';
import type { Cohort } from './cohort.js';
import { panelTitle, UNRECORDED_PANEL } from './panel-name.js';
import { TableCards } from './section-table.js';

type Names = Pick<ResultsView, 'categories' | 'damagedJudgments'> & Pick<Cohort, 'groups'>;

function verdictOf({ consensus, votes }: PanelVotes): string {
  if (!consensus) return 'incomplete';
  return consensus.modal.length > 1 ? 'tie' : `${consensus.modalVotes} of ${votes.length}`;
}

function rowOf(panel: PanelVotes, { categories, groups }: Names): MatrixProps['rows'][number] {
  const href = link(`runs/${panel.run}`, { tab: 'Judges' });
  const who = groups.find(({ id }) => id === panel.group)?.label ?? withoutProvider(panel.model ?? 'no model');
  return {
    key: panel.run,
    label: `${who} ${panel.run.slice(0, 8)}`,
    href,
    remark: verdictOf(panel),
    cells: categories.map(({ name, title }) => {
      const judges = panel.votes.filter(({ primary }) => primary === name).map(({ judge }) => judge);
      if (judges.length === 0) return null;
      return {
        text: String(judges.length),
        shade: judges.length / panel.votes.length,
        isRinged: panel.consensus?.modal.includes(name) ?? false,
        href,
        title: `${title}, ${counted(judges.length, 'vote')} on ${panel.run}: ${judges.join(', ')}`,
      };
    }),
  };
}

function gapsIn(runs: readonly PanelVotes[]): string[] {
  const missing = runs.flatMap(({ votes }) => votes.filter((vote) => vote.missing));
  const gaps = Array.from(
    grouped(missing, ({ judge }) => judge),
    ([judge, own]) => {
      const reasons = [...new Set(own.map((vote) => words(vote.missing ?? '')))].join(', ');
      return `${withoutProvider(judge)} gave no vote on ${counted(own.length, 'run')} (${reasons}).`;
    },
  );
  return gaps.length > 0 ? [...gaps, 'Those runs have no leading cause, and are in no figure of this panel.'] : [];
}

/** Of one panel's votes in one setting, of which the page has room for `shown`. */
function chartOf(runs: NonEmpty<PanelVotes>, names: Names, shown: readonly PanelVotes[] = runs): Chart {
  const [{ by, setting }] = runs;
  const { categories, damagedJudgments } = names;
  const key = categories.map(({ code, title }) => `${code} ${title.toLowerCase()}`).join(', ');
  const note = [
    `Each run’s votes for its primary cause. The leading categories are ringed, and ties are kept. ${key}.`,
    ...gapsIn(runs),
    ...(by.isRecorded ? [] : [UNRECORDED_PANEL]),
    ...(damagedJudgments.length > 0 ? [damagedJudgmentsText(damagedJudgments)] : []),
  ];
  return {
    title: 'Panel votes',
    hint: `model-labelled · ${panelTitle(by)} · ${setting}`,
    conditions: runs.some(({ group }) => group === null) ? null : undefined,
    note: note.join(' '),
    children: (width, isWhole) => (
      <Matrix
        label="Panel votes"
        hue="accent"
        leastCell={24}
        width={width}
        rows={(isWhole ? runs : shown).map((run) => rowOf(run, names))}
        columns={categories.map(({ name, code, title }) => ({ key: name, label: code, title }))}
      />
    ),
  };
}

interface PanelProps {
  results: ResultsView;
  cohort?: Cohort;
  params: Params;
}

/** Imported runs belong to no cohort, and are always offered. */
export function PanelVotesChart({ results, cohort, params }: PanelProps): ReactNode {
  const names = { ...results, groups: cohort?.groups ?? [] };
  const groups = new Set(cohort?.groups.map(({ id }) => id));
  const offered = results.judgePanels.flatMap((panel) => {
    const runs = panel.runs
      .filter(({ group }) => group === null || groups.has(group))
      .sort((a, b) => (a.model ?? '').localeCompare(b.model ?? ''));
    return runs.length > 0 ? { ...panel, settings: [...grouped(runs, ({ setting }) => setting).values()] } : [];
  });
  const panel = offered.find(({ id }) => id === params.panel) ?? offered[0];
  const runs = panel?.settings.find(([{ setting }]) => setting === params.setting) ?? panel?.settings[0];
  const [shown, pager] = usePage(runs ?? [], 12, 'panel');
  if (!panel || !runs)
    return (
      <Card title="Panel votes" hint={cohort?.level}>
        <Empty command="diagnose --judge A --judge B --judge C">No judge has read these runs.</Empty>
      </Card>
    );
  const actions = (
    <>
      {offered.length > 1 && (
        <select aria-label="Panel" value={panel.id} onChange={({ target }) => go(changed({ panel: target.value }))}>
          {offered.map((one) => (
            <option key={one.id} value={one.id}>
              {panelTitle(one)}
            </option>
          ))}
        </select>
      )}
      {panel.settings.length > 1 && (
        <select
          aria-label="Setting"
          value={runs[0].setting}
          onChange={({ target }) => go(changed({ setting: target.value }))}
        >
          {panel.settings.map(([{ setting }]) => (
            <option key={setting}>{setting}</option>
          ))}
        </select>
      )}
      {pager}
    </>
  );
  const variants = (): Chart[] => offered.flatMap(({ settings }) => settings.map((own) => chartOf(own, names)));
  return (
    <>
      <Figure {...chartOf(runs, names, shown)} actions={actions} variants={variants} />
      <TableCards sections={panel.sections} hint={`model-labelled · ${panelTitle(panel)} · every setting`} />
    </>
  );
}
