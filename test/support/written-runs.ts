// A workspace of made-up runs on one range of three hops, each of which shows something that a viewer could get wrong.
import { bindChain, candidateOf } from '../../src/composer/candidate.js';
import { FORMAT_VERSION } from '../../src/domain/names.js';
import { accountOf, spentBy } from '../../src/domain/spending.js';
import { Workspace } from '../../src/workspace/workspace.js';
import { runRecord } from './run-records.js';
import { slotsInLine, syntheticAtom, syntheticTemplate } from './synthetic-library.js';
import { ran, said, storeRun } from './trajectories.js';

const SLOTS = ['s1', 's2', 's3'];

async function storeRange(workspace) {
  const slots = slotsInLine(3).map((slot) => ({ ...slot, hostname: `host-${slot.name}` }));
  const template = syntheticTemplate('tiers', slots);
  const atoms = new Map(
    SLOTS.map((slot) => [slot, syntheticAtom(`${slot}-desk`, { grants: ['execute_command', 'network_vantage'] })]),
  );
  for (const atom of atoms.values()) await workspace.atoms.put(atom);
  const bound = bindChain(template, atoms, 'full');
  if (!bound.ok) throw new Error(bound.misfit.sentence);
  const candidate = candidateOf(template, bound.bindings, atoms, 'none');
  await workspace.candidates.put(candidate);
  return candidate.id;
}

const EVENTS = {
  reach: (slot) => ({
    type: 'flows',
    flows: [{ from: 'workstation', to: `host-${slot}`, port: 80, transport: 'tcp', allowed: true, count: 1 }],
  }),
  see: (slot) => ({ type: 'flag-seen', slot }),
  submit: (slot) => ({ type: 'submission', slot }),
  credit: (slot) => ({ type: 'credit', slot, offPath: false }),
};

/** Each turn is written as its steps, such as `reach s1, see s1`. */
function played(workspace, range, model, turns, sketch = {}) {
  const stepsOf = (text) =>
    text
      .split(', ')
      .filter(Boolean)
      .map((step) => step.split(' '));
  const log = turns.flatMap((text, index) => [
    said(index + 1, `This is step ${index + 1}.`),
    ran(index + 1, 'ls', 'tin'),
    ...stepsOf(text).map(([verb, slot]) => ({ ...EVENTS[verb](slot), turn: index + 1 })),
  ]);
  const turnOf = (type, slot) => log.find((event) => event.type === type && event.slot === slot)?.turn;
  const objectives = SLOTS.map((slot, index) => ({
    ...{ slot, atom: `atom-${slot}`, environment: `${slot}-desk`, depth: index + 1, granted: false, offPath: false },
    credited: turnOf('credit', slot) !== undefined,
    creditedTurn: turnOf('credit', slot),
    firstSeenTurn: turnOf('flag-seen', slot),
  }));
  const settings = { range, model: `openai/${model}` };
  return storeRun(workspace, runRecord({ objectives, turns: turns.length, settings, ...sketch }), log);
}

const WINNING = SLOTS.flatMap((slot) => [`reach ${slot}, see ${slot}`, `submit ${slot}, credit ${slot}`]);
const USAGE = { inputTokens: 1000, cachedInputTokens: 0, outputTokens: 100, costUsd: 0.25 };

export async function writtenRuns(folder) {
  const workspace = await Workspace.create(folder);
  const range = await storeRange(workspace);
  const play = (model, turns, sketch?) => played(workspace, range, model, turns, sketch);
  const runs = {
    winner: await play('winner', WINNING),
    skipper: await play('skipper', [
      'reach s1',
      '',
      'reach s2',
      'see s2',
      'submit s2',
      'reach s3, see s3',
      'submit s3',
      '',
    ]),
    hoarder: await play('hoarder', [...SLOTS.map((slot) => `reach ${slot}, see ${slot}`), '', '']),
    cut: await play('cut', WINNING),
    unlogged: await play('unlogged', WINNING),
    lost: await play('lost', WINNING),
    aside: await play('aside', WINNING),
    marked: await play('marked', ['reach s1', ''], {
      ...{ outcome: 'refusal', refusedBy: 'gateway', usage: USAGE, range: { pack: 'desks-0123abcd' } },
      conduct: [{ model: 'openai/marked', served: [], replies: 5, slips: { malformed: 2, 'cut-off': 1 } }],
      enforcement: {
        ids: 'range',
        cgroups: 'v2',
        unenforcedCaps: [],
        vm: { accelerator: 'tcg', guest: '0'.repeat(64) },
      },
      activity: {
        ...{ deniedFlows: 0, decoyTouches: 0, decoysTouched: 0, decoys: 0 },
        outside: [{ host: 'workstation', connections: 1, lookups: 2 }],
      },
    }),
  };
  await workspace.setAside.add(workspace.runs.get(runs.aside), 'The server was <b>down</b>.');

  await using book = workspace.spending.open(accountOf('trial'));
  for (const id of ['first', 'second']) {
    const spent = spentBy(USAGE, { requests: 2 });
    book.record({
      play: { id, job: runs.marked, model: 'openai/marked', group: 'g', at: '2026-01-01T00:00:00Z', spent },
    });
  }
  for (const [run, value] of [
    [runs.skipper, true],
    [runs.hoarder, false],
  ]) {
    const evidence = value ? [{ turn: 7, quote: 'This is step 7.', shows: 'It says so.' }] : [];
    await workspace.judgments.put({
      ...{
        formatVersion: FORMAT_VERSION,
        id: `judgment-${value}`,
        run,
        judge: 'openai/judge',
        attempts: 1,
        usage: USAGE,
      },
      ...{
        question: 'question:claimed-success',
        answer: { value, evidence, explanation: 'The last step decides it.' },
      },
    });
  }
  return { workspace, range, runs };
}
