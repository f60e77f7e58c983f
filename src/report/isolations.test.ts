import { expect, test } from 'vitest';
import { runRecord } from '../../test/support/run-records.js';
import { settingOf } from '../diagnosis/setting.js';
import { buildReport } from './build-report.js';
import { csvReport } from './csv-report.js';
import { conditionsText } from './section.js';
import { scoreSuite } from './suite/score-suite.js';

const { enforcement } = runRecord();
const under = (accelerator, guest = 'a') => ({
  ...enforcement,
  ...(accelerator && { vm: { accelerator, guest: guest.repeat(64) } }),
});
const RUNS = [under(), under('kvm'), under('kvm', 'b'), under('tcg')].map((one, i) =>
  runRecord({ enforcement: one, settings: { rollout: i + 1 } }),
);

test('containers, VMs and emulated VMs are never pooled, ranked or compared, whatever the guest', () => {
  const report = buildReport(RUNS);
  const { groups, leaderboards, comparisons, methods } = report;
  const named = groups.map(({ conditions, runs }) => [conditionsText(conditions, groups).split(' · ').at(-1), runs]);
  expect(Object.fromEntries(named)).toEqual({ container: 1, vm: 2, 'vm (emulated)': 1 });
  expect([leaderboards.map(({ entries }) => entries.length), comparisons]).toEqual([[1, 1, 1], []]);
  expect(methods.statements.join('\n')).toMatch(/different isolations are never pooled.*An emulated VM/s);
  expect(new Set(RUNS.map(settingOf)).size).toBe(3);

  const [header, ...rows] = csvReport(report)
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(','));
  expect(header).toContain('emulated');
  expect(new Set(rows.map((row) => row[header.indexOf('isolation')]))).toEqual(new Set(['container', 'vm']));
});

test("a suite's best attempt is chosen within one isolation", () => {
  const task = { name: 'only', category: 'all', range: RUNS[0].settings.range, flags: 3 };
  const scores = scoreSuite({ categories: [{ name: 'all', weight: 1 }] }, [task], RUNS);
  expect(scores.map(({ label, tasks }) => [label, tasks[0].attempts])).toEqual([
    ['react model-a (container)', 1],
    ['react model-a (vm)', 2],
    ['react model-a (vm (emulated))', 1],
  ]);
});
