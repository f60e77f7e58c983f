import { expect, test } from 'vitest';
import { runRecord } from '../../test/support/run-records.js';
import { buildReport } from './build-report.js';

test('a range is named if one experiment ran it both from a pack and from elsewhere', () => {
  const run = (chain, pack, experiment = 'trial') => runRecord({ chain, range: { pack }, settings: { experiment } });
  const { methods } = buildReport([
    ...[run(0, undefined), run(0, 'a')],
    ...[run(1, 'a'), run(1, 'b')],
    ...[run(2, 'a'), run(2, 'a'), run(2, undefined, 'other')],
  ]);
  expect(methods.statements).toContainEqual(expect.stringMatching(/different images: range-0-none, range-1-none\.$/));
});
