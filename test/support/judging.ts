// Made-up runs with a scripted judge, for tests of what judges are sent and what becomes of their answers.
import { openWorkspace } from '../../src/index.js';
import { Workspace } from '../../src/workspace/workspace.js';
import { runRecord } from './run-records.js';
import { scratchFolder } from './scratch-folders.js';
import { call, startScriptedModel } from './scripted-model.js';
import { storeRun } from './trajectories.js';

export const cite = (turn, quote) => ({ turn, quote, shows: 'What happened.' });
export const answer = (value) => call('give_judgment', value);
export const recordIn = ({ prompt }) => prompt.split('\n').map((line) => JSON.parse(line));

/** Each run is a sketch of its record, and its log. `settings` are the judge's. */
export async function judgedStudy(runs, script, settings = {}) {
  const stored = await Workspace.create(scratchFolder());
  const ids = [];
  for (const [index, [sketch, log]] of runs.entries()) {
    const record = runRecord({ credited: 0, ...sketch, settings: { rollout: index + 1, ...sketch.settings } });
    ids.push(await storeRun(stored, record, log));
  }
  const server = await startScriptedModel(script);
  const { folder } = stored;
  const library = await openWorkspace({ folder, env: {} });
  const judges = [{ model: 'openai-compatible/j', baseUrl: server.baseUrl, ...settings }];
  return {
    ...{ folder, stored, ids, library, judges, requests: server.requests },
    flags: ['--judge', 'openai-compatible/j', '--base-url', server.baseUrl],
    diagnose: (options = {}) => library.diagnose({ judges, ...options }),
    [Symbol.asyncDispose]: () => server.close(),
  };
}
