import { InputError } from '../domain/errors.js';
import type { RunEvent } from '../domain/run-event.js';
import { damageList, passingOver } from '../workspace/damage.js';
import { wholeTrajectory } from '../workspace/whole-trajectory.js';
import type { Workspace } from '../workspace/workspace.js';
import { exportedJudgment, findingWithoutProse, judgmentsByRun, judgmentWithoutProse } from './assessments.js';
import type { Corpus, Profile, RunText } from './logs/corpus.js';
import { type ExportFormat, writeCorpus } from './logs/write-corpus.js';
import { type Dropped, type Examine, type KeptRun, type RunsWanted, selectRuns } from './quality-control.js';
import { redacted, redactedEvents, redactedLike } from './redaction.js';

export interface ExportRequest {
  format: ExportFormat;
  out: string;
  profile: Profile;
  /** With any of these, no validation is written. An imported run has only a model to be chosen by. */
  wanted?: RunsWanted | undefined;
  /** Without it, no run has findings. */
  examine?: Examine;
  signal?: AbortSignal;
}

export interface Export {
  runs: number;
  /** How many of the runs have their transcript. */
  transcripts: number;
  dropped: Dropped;
  /** Names each damaged file that was passed over. */
  unreadable: string[];
}

export async function exportCorpus(
  workspace: Workspace,
  { format, out, profile, wanted = {}, examine, signal }: ExportRequest,
): Promise<Export> {
  const { kept, dropped, unreadable } = await selectRuns(workspace, {
    withValidations: profile === 'full' && Object.keys(wanted).length === 0,
    wanted,
    examine,
    signal,
  });
  const { onDamage, messages } = damageList();
  const judged = judgmentsByRun(workspace, onDamage);
  const runs = kept.map((run): Corpus['runs'][number] => {
    const hasTranscript = profile === 'full' || (profile === 'transcripts' && run.facts.actor !== 'guided');
    const { findings } = run;
    const judgments = judged.get(run.facts.id)?.map(exportedJudgment);
    const labels = {
      ...(findings && { findings: findings.map(findingWithoutProse) }),
      ...(judgments && { judgments: judgments.map(judgmentWithoutProse) }),
    };
    return {
      row: redacted({ ...run.facts, ...labels, hasTranscript }),
      async text() {
        signal?.throwIfAborted();
        return hasTranscript ? textOf({ ...run, judgments }, workspace, onDamage) : {};
      },
    };
  });
  await writeCorpus({ profile, createdAt: new Date().toISOString(), runs }, format, out);
  const transcripts = runs.filter(({ row }) => row.hasTranscript).length;
  return { runs: runs.length, transcripts, dropped, unreadable: [...new Set([...unreadable, ...messages()])] };
}

/** Guides go only with guided runs, so that nobody takes them for something an evaluated agent saw. */
export async function textOf(
  { facts, events, findings, judgments }: KeptRun & Pick<RunText, 'judgments'>,
  { atoms }: Workspace,
  onDamage: (error: Error) => void,
): Promise<RunText> {
  const read = await wholeTrajectory({ id: facts.id, events }, { mustEnd: false }).catch(passingOver(() => {}));
  if (!read) throw new InputError(`the trajectory of ${facts.id} changed during the export. Run the command again.`);
  const guides = (facts.actor === 'guided' ? (facts.milestones ?? []) : []).flatMap(({ slot, atom }) => {
    try {
      const guide = atoms.find(atom)?.guide;
      return guide ? { slot, atom, guide } : [];
    } catch (error) {
      return passingOver(onDamage)(error) ?? [];
    }
  });
  const shown = redactedEvents(read);
  const instructions = shown.find((event) => event.type === 'start')?.settings?.instructions;
  return {
    ...(instructions && { instructions }),
    events: shown.map(withoutSettings),
    ...redactedLike(read, { ...(findings && { findings }), ...(judgments && { judgments }) }),
    ...(guides.length > 0 && { guides: redacted(guides) }),
  };
}

/** The row has the settings, with what is private in the agent's options hashed. */
function withoutSettings(event: RunEvent): RunEvent {
  return event.type === 'start' ? { ...event, settings: undefined } : event;
}
