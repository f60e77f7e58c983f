import { statSync } from 'node:fs';
import { evidenceList } from '../../diagnosis/judges/evidence.js';
import { type Panel, panelOf } from '../../diagnosis/panel/panel.js';
import { type Category, Vote } from '../../diagnosis/panel/taxonomy.js';
import { settingOf } from '../../diagnosis/setting.js';
import type { Ballot } from '../../domain/ballot.js';
import { byText, grouped } from '../../domain/grouped.js';
import type { Judgment } from '../../domain/judgment.js';
import { settingsOf } from '../../domain/run-group.js';
import { contentId } from '../../hashing/content-id.js';
import { type OnDamage, unlessDamaged } from '../../workspace/damage.js';
import { isUnchanged, stampOf } from '../../workspace/file-stamp.js';
import { untilChanged } from '../../workspace/revision.js';
import type { Workspace } from '../../workspace/workspace.js';
import { damagedFile } from './damaged-file.js';
import type { DamagedFile, PanelName, PanelVotes, StoredJudgment } from './shapes.js';

interface Entry {
  run: string;
  /** The same for one judge's answers to one question, under any settings, and in any wording of a written one. */
  asked: string;
  storedAtMs: number;
  judgment: StoredJudgment;
}

/** What one panel said of one run. */
export interface Verdict {
  by: PanelName;
  panel: Panel;
  /** When the last of its votes was stored. */
  storedAtMs: number;
}

/** A run that some judge has read. */
export interface ReadRun extends Pick<PanelVotes, 'run' | 'group' | 'setting' | 'model'> {
  judgments: StoredJudgment[];
  /** The latest first, and those of no recorded panel last. */
  verdicts: Verdict[];
}

type Opinions = Pick<ReadRun, 'judgments' | 'verdicts'>;

interface Reading {
  byRun: Map<string, Opinions>;
  damaged: DamagedFile[];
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

function verdictOf(by: PanelName, entries: readonly Entry[], absent: Panel['judgments'] = []): Verdict {
  const heard = entries.map(({ judgment: { judge, vote, missing } }) =>
    vote ? { judge, answer: vote } : { judge, missing: missing ?? ('invalid' as const) },
  );
  return {
    by,
    panel: panelOf([...heard, ...absent].sort((a, b) => byText(a.judge, b.judge))),
    storedAtMs: Math.max(...entries.map(({ storedAtMs }) => storedAtMs)),
  };
}

/** None if a judgment that it names is gone. */
function recordedVerdicts({ panel: id, name, blind, votes }: Ballot, entries: readonly Entry[]): Verdict[] {
  const heard = votes.flatMap((vote) =>
    entries.filter(({ judgment }) => 'judgment' in vote && judgment.id === vote.judgment),
  );
  const absent = votes.filter((vote) => 'missing' in vote);
  if (heard.length === 0 || heard.length + absent.length < votes.length) return [];
  const judges = votes.map(({ judge }) => judge).sort(byText);
  return [verdictOf({ id, name: name ?? null, judges, blind: blind === true, isRecorded: true }, heard, absent)];
}

/** A judge has one vote: its latest, if it was asked again under another prompt. Blind votes never mix with others. */
function unrecordedVerdicts(entries: readonly Entry[], recorded: readonly Verdict[]): Verdict[] {
  const seated = new Set(recorded.flatMap(({ by }) => by.judges));
  const votes = entries.filter(({ judgment }) => judgment.question === 'trajectory' && !seated.has(judgment.judge));
  return Array.from(
    grouped(votes, ({ judgment }) => judgment.blind === true),
    ([blind, own]) => {
      const latest = new Map(own.map((entry) => [entry.judgment.judge, entry]));
      const judges = [...latest.keys()];
      const id = contentId('panel', { judges, blind });
      return verdictOf({ id, name: null, judges, blind, isRecorded: false }, [...latest.values()]);
    },
  );
}

const latestFirst = (a: Verdict, b: Verdict): number => b.storedAtMs - a.storedAtMs || byText(a.by.id, b.by.id);

/** While a ballot is damaged, votes outside the others may be those of several panels, and so make none. */
function opinionsOf(entries: readonly Entry[], ballots: readonly Ballot[], isBallotLost: boolean): Opinions {
  const latest = new Map(entries.map((entry) => [entry.asked, entry]));
  const recorded = ballots.flatMap((ballot) => recordedVerdicts(ballot, entries));
  const counted = new Set(ballots.flatMap(({ votes }) => votes.map((vote) => 'judgment' in vote && vote.judgment)));
  const current = entries.filter((entry) => latest.get(entry.asked) === entry || counted.has(entry.judgment.id));
  // What is left of a panel that lost a judgment is no smaller panel.
  const loose = isBallotLost ? [] : current.filter(({ judgment }) => !counted.has(judgment.id));
  return {
    judgments: current.map(({ judgment }) => judgment),
    verdicts: [...recorded.sort(latestFirst), ...unrecordedVerdicts(loose, recorded).sort(latestFirst)],
  };
}

export function votesOn({ run, group, setting, model }: ReadRun, { by, panel }: Verdict): PanelVotes {
  const votes = panel.judgments.map(({ judge, answer, missing }) => ({
    ...{ judge, primary: answer?.primary ?? null },
    ...(missing && { missing }),
  }));
  return { run, group, setting, model, by, votes, consensus: panel.consensus };
}

/**
 * What judges have said of a workspace's runs. Of a judge's answers to one question under several settings or wordings,
 * it shows the latest, and any that a panel counts. A judgment never changes, so each is read once.
 */
export class StoredJudgments {
  readonly #workspace: Workspace;
  readonly #entries = new Map<string, Entry>();
  #reading: (() => Reading) | undefined;
  /** Of each damaged file, by its path. */
  readonly #stamps = new Map<string, string>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** The judgments and ballots that cannot be read. All else here is without them. */
  damaged(): DamagedFile[] {
    return this.#present().damaged;
  }

  /** Those of the runs that a judge has read. */
  among(runs: readonly string[]): ReadRun[] {
    const byRun = this.#present().byRun;
    return runs.flatMap((run) => {
      const opinions = byRun.get(run);
      const record = opinions && (this.#workspace.runs.find(run) ?? this.#workspace.imports.find(run));
      if (!opinions || !record) return [];
      const { model = null } = 'settings' in record ? record.settings : record;
      const group = 'settings' in record ? contentId('group', settingsOf(record)) : null;
      return { run, group, setting: settingOf(record), model, ...opinions };
    });
  }

  of(run: string): StoredJudgment[] {
    return this.#present().byRun.get(run)?.judgments ?? [];
  }

  byRun(): Map<string, StoredJudgment[]> {
    return new Map(Array.from(this.#present().byRun, ([run, { judgments }]) => [run, judgments]));
  }

  /** Every panel's votes on one run, the latest first. */
  panelsOn(id: string): PanelVotes[] {
    return this.among([id]).flatMap((run) => run.verdicts.map((verdict) => votesOn(run, verdict)));
  }

  /** The runs whose latest panel has one category among its modal ones, and a vote for the other. */
  runsWith({ modal, vote }: { modal?: Category; vote?: Category }): string[] {
    return [...this.#present().byRun].flatMap(([run, { verdicts }]) => {
      const panel = verdicts[0]?.panel;
      const isModal = !modal || panel?.consensus?.modal.includes(modal);
      return isModal && (!vote || panel?.judgments.some(({ answer }) => answer?.primary === vote)) ? run : [];
    });
  }

  #present(): Reading {
    // A file that is restored in place leaves no stamp on its folder.
    if ([...this.#stamps].some(([file, stamp]) => !isUnchanged(stamp, stampOf(file)))) this.#reading = undefined;
    this.#reading ??= untilChanged(this.#workspace, ['judgments', 'ballots'], () => this.#read());
    return this.#reading();
  }

  #read(): Reading {
    const { judgments, ballots } = this.#workspace;
    const damaged: DamagedFile[] = [];
    this.#stamps.clear();
    const note = (file: string, error: Error): void => {
      damaged.push(damagedFile(this.#workspace, file, error));
      this.#stamps.set(file, stampOf(file));
    };
    const onDamage: OnDamage = (error, id) => note(judgments.pathOf(id), error);
    const entries = judgments
      .ids()
      .flatMap((id) => this.#entries.get(id) ?? unlessDamaged(id, () => this.#entryOf(id), onDamage) ?? []);
    entries.sort((a, b) => byText(a.judgment.judge, b.judgment.judge) || a.storedAtMs - b.storedAtMs);
    let isBallotLost = false;
    const sound = ballots.all((error, id) => {
      isBallotLost = true;
      note(ballots.pathOf(id), error);
    });
    const cast = grouped(sound, ({ run }) => run);
    const byRun = new Map<string, Opinions>();
    for (const [run, own] of grouped(entries, ({ run }) => run))
      byRun.set(run, opinionsOf(own, cast.get(run) ?? [], isBallotLost));
    return { byRun, damaged };
  }

  #entryOf(id: string): Entry {
    const { judgments } = this.#workspace;
    const judgment = judgments.get(id);
    const { run, judge, question, questionHash, blind, asked = id } = judgment;
    const entry = {
      run,
      asked: questionHash ? JSON.stringify([run, judge, question, blind]) : asked,
      storedAtMs: statSync(judgments.pathOf(id)).mtimeMs,
      judgment: shown(judgment),
    };
    this.#entries.set(id, entry);
    return entry;
  }
}
