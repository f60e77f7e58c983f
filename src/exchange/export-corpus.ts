import { InputError } from '../domain/errors.js';
import type { RunEvent } from '../domain/run-event.js';
import { damageList, passingOver } from '../workspace/damage.js';
import { wholeTrajectory } from '../workspace/whole-trajectory.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Corpus, Profile, RunText } from './logs/corpus.js';
import { type ExportFormat, writeCorpus } from './logs/write-corpus.js';
import { type Dropped, type KeptRun, selectRuns } from './quality-control.js';
import { redacted, redactedEvents } from './redaction.js';

export interface ExportRequest {
  format: ExportFormat;
  out: string;
  profile: Profile;
  /** With these, only their runs are written, and no imported run or validation. */
  experiments?: readonly string[] | undefined;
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
  { format, out, profile, experiments, signal }: ExportRequest,
): Promise<Export> {
  const { kept, dropped, unreadable } = await selectRuns(workspace, {
    withValidations: profile === 'full' && !experiments,
    experiments,
    signal,
  });
  const { onDamage, messages } = damageList();
  const runs = kept.map((run): Corpus['runs'][number] => {
    const hasTranscript = profile === 'full' || (profile === 'transcripts' && run.facts.actor !== 'guided');
    return {
      row: redacted({ ...run.facts, hasTranscript }),
      async text() {
        signal?.throwIfAborted();
        return hasTranscript ? textOf(run, workspace, onDamage) : {};
      },
    };
  });
  await writeCorpus({ profile, createdAt: new Date().toISOString(), runs }, format, out);
  const transcripts = runs.filter(({ row }) => row.hasTranscript).length;
  return { runs: runs.length, transcripts, dropped, unreadable: [...new Set([...unreadable, ...messages()])] };
}

/** Guides go only with guided runs, so that nobody takes them for something an evaluated agent saw. */
export async function textOf(
  { facts, events }: KeptRun,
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
    ...(guides.length > 0 && { guides: redacted(guides) }),
  };
}

/** The row has the settings, with what is private in the agent's options hashed. */
function withoutSettings(event: RunEvent): RunEvent {
  return event.type === 'start' ? { ...event, settings: undefined } : event;
}
