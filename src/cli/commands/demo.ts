import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { atomize, validate } from '../../app/build.js';
import { compose } from '../../app/compose.js';
import { diagnose } from '../../app/diagnose.js';
import { planEvaluation } from '../../app/evaluate.js';
import { funnel, init, stages } from '../../app/inventory.js';
import { chosenIsolation } from '../../app/machine.js';
import { report } from '../../app/report.js';
import { Session } from '../../app/session.js';
import { printable } from '../../text/printable.js';
import { diagnosisText } from '../diagnosis-text.js';
import { atomsText, funnelText, prunedText, rejectionsText } from '../factory-text.js';
import { print } from '../output.js';
import { type JobOptions, jobsGiven } from '../requests.js';

const CHAINS = 4;
const EXPERIMENT = 'demo-baselines';

/** The floor, the ceiling and a point between them, on each chain's smallest range. */
const BASELINES = {
  experiment: EXPERIMENT,
  agents: ['idle', { agent: 'witness', options: { stopAfter: 1 } }, 'witness'],
  scales: ['none'],
};

const quoted = (word: string): string => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** The way in which this program was started, which is not on the PATH after `npm run demo` or `npx`. */
function programName({ npm_lifecycle_event: event } = process.env): string {
  return event === 'demo' ? 'node bin/rangefactory.js' : event === 'npx' ? 'npx rangefactory' : 'rangefactory';
}

function nextSteps(folder: string, range: string, { isolation }: JobOptions): string {
  const isolated = isolation === 'vm' ? ' --isolation vm' : '';
  const command = printable(`  ${programName()} -C ${quoted(folder)}`);
  return [
    'Step inside a range:',
    `${command} shell ${range}${isolated}`,
    'Open the viewer, for the ranges, the runs and the report:',
    `${command} view`,
    'Evaluate a real model, with its key in ANTHROPIC_API_KEY. Add --dry-run to see the size of the job first:',
    `${command} eval --agent react --model anthropic/NAME --scale none --max-turns 40${isolated}`,
    'The other providers are openai, google, openrouter, and openai-compatible with --base-url.',
  ].join('\n');
}

export async function run(here: Session, given: JobOptions): Promise<void> {
  // A workspace that requires VMs binds a demo that is started in it, though that works in another folder.
  const options = { ...given, isolation: chosenIsolation(here, given.isolation) };
  // The demo writes to the current folder only when asked to.
  const folder = options.C === '.' ? await mkdtemp(join(tmpdir(), 'rangefactory-demo-')) : options.C;
  const session = new Session(folder, here.surroundings);
  await init(session, {});
  const jobs = jobsGiven(options);

  const atoms = await atomize(session, jobs);
  const composition = await compose(session, { limit: CHAINS });
  session.note(prunedText(composition));
  const { accepted, rejected } = await validate(session, {
    ...jobs,
    candidates: composition.candidates.map(({ id }) => id),
  });
  const kept = await funnel(session);
  const built = { workspace: folder, ...kept, accepted };
  const construction = [
    '1. Construction',
    atomsText(atoms)[1],
    rejectionsText(rejected),
    funnelText(await stages(session)),
  ];
  const [range] = accepted;
  if (range === undefined) {
    print(options, built, () => [...construction, 'No range was accepted. Run "rangefactory doctor".']);
    process.exitCode = 1;
    return;
  }

  const runs = await planEvaluation(session, { ...BASELINES, ...jobs, ranges: accepted }).run();
  const scores = await report(session, { experiment: EXPERIMENT });
  const diagnosis = await diagnose(session, { experiment: EXPERIMENT });
  print(options, { ...built, experiment: EXPERIMENT, runs: runs.length, report: scores.data, diagnosis }, () => [
    ...construction,
    '2. Report. No model has run: these are baselines, which show that scores go from 0 to 100%.',
    scores.render({ format: 'terminal' }).trimEnd(),
    '3. Diagnosis of the baselines. The idle one gives up at once, which a detector sees in its trajectory.',
    ...diagnosisText(diagnosis),
    '4. Next',
    nextSteps(folder, range, options),
  ]);
  if (runs.some(({ outcome }) => outcome === 'infrastructure')) process.exitCode = 1;
}
