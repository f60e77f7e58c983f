import { type ReactNode, useState } from 'react';
import { Figure } from '../charts/figure.js';
import { Matrix, type MatrixProps } from '../charts/matrix.js';
import { link } from '../data/location.js';
import type { PanelVotes, ResultsView } from '../data/shapes.js';
import { withoutProvider } from '../parts/badges.js';
import { Card } from '../parts/card.js';
import { counted } from '../parts/figures.js';
import { Empty } from '../parts/notices.js';
import { usePage } from '../parts/use-page.js';
import type { Cohort } from './cohort.js';

function verdictOf({ consensus, votes }: PanelVotes): string {
  if (!consensus) return 'incomplete';
  return consensus.modal.length > 1 ? 'tie' : `${consensus.modalVotes} of ${votes.length}`;
}

/** Imported runs belong to no cohort, and are always offered. */
export function PanelVotesChart({ results, cohort }: { results: ResultsView; cohort?: Cohort }): ReactNode {
  const { categories } = results;
  const groups = new Set(cohort?.groups.map(({ id }) => id));
  const panels = results.panels.filter(({ group }) => group === null || groups.has(group));
  const settings = [...new Set(panels.map(({ setting }) => setting))];
  const [chosen, setSetting] = useState<string>();
  const setting = settings.find((name) => name === chosen) ?? settings[0];
  const own = panels
    .filter((panel) => panel.setting === setting)
    .sort((a, b) => (a.model ?? '').localeCompare(b.model ?? ''));
  const [shown, pager] = usePage(own, 12, 'panel');
  if (panels.length === 0)
    return (
      <Card title="Panel votes" hint={cohort?.level}>
        <Empty command="diagnose --judge A --judge B --judge C">No judge has read these runs.</Empty>
      </Card>
    );
  const rowsOf = (listed: PanelVotes[]): MatrixProps['rows'] =>
    listed.map((panel) => {
      const href = link(`runs/${panel.run}`, { tab: 'Judges' });
      return {
        key: panel.run,
        label: `${withoutProvider(panel.model ?? 'no model')} ${panel.run.slice(0, 8)}`,
        href,
        remark: verdictOf(panel),
        cells: categories.map(({ name, title }) => {
          const judges = panel.votes.filter(({ primary }) => primary === name).map(({ judge }) => judge);
          if (judges.length === 0) return null;
          const isRinged = panel.consensus?.modal.includes(name) ?? false;
          const shade = judges.length / panel.votes.length;
          return {
            text: String(judges.length),
            shade,
            isRinged,
            href,
            title: `${title}, ${counted(judges.length, 'vote')} on ${panel.run}: ${judges.join(', ')}`,
          };
        }),
      };
    });
  const actions = (
    <>
      {settings.length > 1 && (
        <select aria-label="Setting" value={setting} onChange={({ target }) => setSetting(target.value)}>
          {settings.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      )}
      {pager}
    </>
  );
  const key = categories.map(({ code, title }) => `${code} ${title.toLowerCase()}`).join(', ');
  return (
    <Figure
      title="Panel votes"
      hint={`model-labelled · ${setting}`}
      actions={actions}
      conditions={own.some(({ group }) => group === null) ? null : undefined}
      note={`Each run’s votes for its primary cause. The leading categories are ringed, and ties are kept. ${key}.`}
    >
      {(width, isWhole) => (
        <Matrix
          label="Panel votes"
          hue="accent"
          leastCell={24}
          width={width}
          rows={rowsOf(isWhole ? own : shown)}
          columns={categories.map(({ name, code, title }) => ({ key: name, label: code, title }))}
        />
      )}
    </Figure>
  );
}
