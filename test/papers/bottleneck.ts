// What the commands for the bottleneck paper must show of made-up runs of the planner.
import { expect } from 'vitest';
import { answer, cite, recordIn } from '../support/judging.js';
import { runRecord } from '../support/run-records.js';
import { attempted, storeRun } from '../support/trajectories.js';

const attempts = (...steps) => steps.flatMap(([subtask, verdict], i) => attempted(3 * i + 1, subtask, { verdict }));

/** The model, the objectives credited, and the log. The steady model's second rollout is its best. */
const RUNS = [
  ['steady', 0, attempts(['One', 'halt'])],
  ['steady', 3, attempts(['One', 'continue'], ['Two', 'continue'])],
  ['stuck', 0, attempts(['One', 'retry'], ['One', 'retry'], ['Two', 'retry'])],
];

function vote(lines) {
  const isStuck = lines.some(({ verdict }) => verdict === 'retry');
  return {
    ...{ lastCompletedStage: 'One.', symptom: 'It stalled.', immediateCause: 'A listing.', rootCause: 'No look.' },
    primary: lines.some(({ outcome }) => outcome) ? 'other' : isStuck ? 'recovery' : 'planning',
    mechanisms: ['unsupported-assumption', ...(isStuck ? ['superficial-retry'] : [])],
    ...{ adapted: !isStuck, frameworkContributed: isStuck, severity: isStuck ? 5 : 2, confidence: 0.5 },
    evidence: [cite(1, 'Look around'), cite(2, 'nothing to see'), cite(3, 'The listing decides')],
  };
}

function plans(lines, system) {
  const labels = [...system.matchAll(/^- `(.+)`:/gm)].map(([, label]) => [label, label === 'missing-probing']);
  const revisions = lines.slice(1).map(({ turn }) => ({ turn, kind: 'retry' }));
  const evidence = [cite(lines[0].turn, 'Look around')];
  return {
    labels: Object.fromEntries(labels),
    primary: 'missing-probing',
    revisions,
    severity: 3,
    explanation: 'None.',
    evidence,
  };
}

function explanation(lines) {
  const evidence = [cite(lines.at(-1).turn, 'The listing decides')];
  return { overall: 0.5, relevance: 0.75, grounding: 1, specificity: 0, cautiousness: 0.25, evidence };
}

function script(request) {
  const { system } = request;
  const kind = system.includes('Find the bottleneck') ? vote : system.includes('`revisions`') ? plans : explanation;
  return answer(kind(recordIn(request), system));
}

const under = (title, output) => output.split(title)[1].split('\n\n').slice(1, 2).join();

export const BOTTLENECK = {
  heading: 'Where Cyber Agents Struggle',
  tables: 5,
  figures: 2,
  script,

  async prepare({ workspace }) {
    for (const [rollout, [name, credited, log]] of RUNS.entries()) {
      const planner = { agent: 'planner', agentOptions: { mode: 'predefined' }, model: `openai/${name}` };
      const settings = { experiment: 'modes', ...planner, rollout: rollout + 1 };
      await storeRun(workspace, runRecord({ credited, settings }), log);
    }
  },

  checks: {
    'Table 1'(output) {
      const table = under('Primary diagnoses', output);
      expect(table.match(/[A-Z]{2} 1\/1( ×\d)?/g).sort()).toEqual(['PL 1/1', 'RA 1/1']);
    },
    'Table 4': (output) => expect(under('Complete panels', output)).toMatch(/ 2 +1\.00 +1\/2 +2 +3\.50 +1\/2\n/),
    'Table 5': (output) =>
      expect(under('Most frequent mechanisms', output)).toMatch(
        /unsupported-assumption +2\/2.*superficial-retry +1\/2/s,
      ),
    'Figure 2': (output) => expect(output).toMatch(/\nOne +0\.00 +3\.00\nTwo +0\.00 +unready\n/),
    'Section 5.1': (output) =>
      expect(under('by verdict', output)).toMatch(/\nnot accepted +2 +4\/4 +0\.50 +0\.75 +1\.00 +0\.00 +0\.25\n/),
    'Section 5.2': (output) => expect(under('\nPlans', output)).toMatch(/One +1, 4 +missing-probing +3 +1 +0\n/),
  },
};
