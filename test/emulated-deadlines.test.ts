// A container that says it is an emulated VM stands in, since a real one is slow to start.
import { expect, test } from 'vitest';
import { designOf } from '../src/domain/design.js';
import { deployRange, lockImages } from '../src/run/live-range.js';
import { Replay } from '../src/run/replay.js';
import { rowOfDesks } from './support/three-desks.js';
import { FLAG_PATH } from './support/tiny-library.js';

test('under emulation, services and witnesses get ten times their time', async () => {
  const { workspace, candidate, sandbox } = await rowOfDesks([{ solve: `sleep 2; ask read ${FLAG_PATH}` }]);
  const design = designOf(workspace.bind(candidate));
  const [hop] = design.hops;
  hop.environment.witness.timeoutSeconds = 1.5;
  const images = await lockImages(design.template, [], sandbox);

  const under = async (accelerator) => {
    const enforcement = { ...sandbox.enforcement, vm: { accelerator, guest: 'a'.repeat(64) } };
    const parts = { sandbox: Object.create(sandbox, { enforcement: { value: enforcement } }), blobs: workspace.blobs };
    await using range = await deployRange(design, parts, { images });
    const { succeeded } = await new Replay(range).try(hop, { from: 'workstation', loginsFrom: [] });
    return [range.deployment.host('front').layout.readiness.timeoutSeconds, succeeded];
  };
  expect(await under('kvm')).toEqual([120, false]);
  expect(await under('tcg')).toEqual([1200, true]);
});
