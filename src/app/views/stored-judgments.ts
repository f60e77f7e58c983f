import { statSync } from 'node:fs';
import { evidenceList } from '../../diagnosis/judges/evidence.js';
import { panelOf } from '../../diagnosis/panel/panel.js';
import { type Category, Vote } from '../../diagnosis/panel/taxonomy.js';
import { settingOf } from '../../diagnosis/setting.js';
import { byText, grouped } from '../../domain/grouped.js';
import type { Judgment } from '../../domain/judgment.js';
import { settingsOf } from '../../domain/run-group.js';
import { contentId } from '../../hashing/content-id.js';
import { untilChanged } from '../../workspace/revision.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { PanelVotes, StoredJudgment } from './shapes.js';

interface Entry {
  run: string;
  /** The same for one judge's answers to one question, under any settings, and in any wording of a written one. */
  asked: string;
  storedAtMs: number;
  judgment: StoredJudgment;
}

function shown({ id, judge, question, missing, answer, blind, shortened, refusedBy }: Judgment): StoredJudgment {
  const { evidence, ...rest } = (answer ?? {}) as Record<string, unknown>;
  const isVote = question === 'trajectory';
  return {
    ...{ id, judge, question, missing: missing ?? null, ...(blind && { blind }), ...(shortened && { shortened }) },
    ...(refusedBy && { refusedBy }),
    vote: (isVote && Vote.safeParse(answer).data) || null,
    answer: isVote || missing ? null : rest,
    evidence: evidenceList(0).safeParse(evidence).data ?? [],
  };
}

/**
 * What judges have said of a workspace's runs. Of a judge's answers to one question under several settings or wordings,
 * it shows the latest. A judgment never changes, so each is read once.
 */
export class StoredJudgments {
  readonly #workspace: Workspace;
  readonly #byRun: () => Map<string, Entry[]>;

  constructor(workspace: Workspace) {
    const { judgments } = workspace;
    const read = new Map<string, Entry>();
    const entryOf = (id: string): Entry => {
      const judgment = judgments.get(id);
      const { run, judge, question, questionHash, blind, asked = id } = judgment;
      const entry = {
        run,
        asked: questionHash ? JSON.stringify([run, judge, question, blind]) : asked,
        storedAtMs: statSync(judgments.pathOf(id)).mtimeMs,
        judgment: shown(judgment),
      };
      read.set(id, entry);
      return entry;
    };
    this.#workspace = workspace;
    this.#byRun = untilChanged(workspace, ['judgments'], () => {
      const entries = judgments.ids().map((id) => read.get(id) ?? entryOf(id));
      entries.sort((a, b) => byText(a.judgment.judge, b.judgment.judge) || a.storedAtMs - b.storedAtMs);
      const latest = new Map(entries.map((entry) => [entry.asked, entry]));
      return grouped(
        entries.filter((entry) => latest.get(entry.asked) === entry),
        ({ run }) => run,
      );
    });
  }

  of(run: string): StoredJudgment[] {
    return (this.#byRun().get(run) ?? []).map(({ judgment }) => judgment);
  }

  byRun(): Map<string, StoredJudgment[]> {
    return new Map(Array.from(this.#byRun(), ([run, entries]) => [run, entries.map(({ judgment }) => judgment)]));
  }

  /** The panels of those of the runs that have one. */
  panels(runs: readonly string[]): PanelVotes[] {
    const byRun = this.#byRun();
    return runs.flatMap((run) => {
      const ballot = byRun.has(run) && ballotOf(byRun.get(run) ?? []);
      const record = ballot && (this.#workspace.runs.find(run) ?? this.#workspace.imports.find(run));
      if (!ballot || !record) return [];
      const { model = null } = 'settings' in record ? record.settings : record;
      const group = 'settings' in record ? contentId('group', settingsOf(record)) : null;
      return { run, group, setting: settingOf(record), model, ...ballot };
    });
  }

  /** The runs whose panel has one category among its modal ones, and a vote for the other. */
  runsWith({ modal, vote }: { modal?: Category; vote?: Category }): string[] {
    return [...this.#byRun()].flatMap(([run, entries]) => {
      const ballot = ballotOf(entries);
      const isModal = !modal || ballot?.consensus?.modal.includes(modal);
      return isModal && (!vote || ballot?.votes.some(({ primary }) => primary === vote)) ? run : [];
    });
  }
}

/** A judge has one vote: its latest, if it was asked again under another prompt. Blind votes never mix with others. */
function ballotOf(entries: readonly Entry[]): Pick<PanelVotes, 'votes' | 'consensus'> | undefined {
  const votes = entries.filter(({ judgment }) => judgment.question === 'trajectory');
  const blind = votes.toSorted((a, b) => a.storedAtMs - b.storedAtMs).at(-1)?.judgment.blind;
  const asked = votes.map(({ judgment }) => judgment).filter((judgment) => judgment.blind === blind);
  const latest = [...new Map(asked.map((judgment) => [judgment.judge, judgment])).values()];
  if (latest.length === 0) return undefined;
  const { consensus } = panelOf(
    latest.map(({ judge, vote, missing }) =>
      vote ? { judge, answer: vote } : { judge, missing: missing ?? 'invalid' },
    ),
  );
  return { votes: latest.map(({ judge, vote }) => ({ judge, primary: vote?.primary ?? null })), consensus };
}
