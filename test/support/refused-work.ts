// The three commands that ask a model in a range, each on its own copy of one workspace.
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { atomize } from '../../src/factory/atomize.js';
import { validate } from '../../src/factory/validate.js';
import { Workspace } from '../../src/workspace/workspace.js';
import { composeAll, desk, deskParts, lineTemplate } from './desks.js';
import { scratchFolder } from './scratch-folders.js';
import { startScriptedModel } from './scripted-model.js';

export const MODEL = 'openai-compatible/scripted';

/** `args` repeat the work wherever that is allowed. `stored` finds the records that say how it ended. */
export const COMMANDS = {
  eval: {
    args: ['eval', '--agent', 'react', '--experiment', 'refused'],
    stored: ({ runs }) => [...runs.all()].map((run) => ({ ...run, declined: run.outcome === 'refusal' })),
  },
  atomize: {
    args: ['atomize', '--again'],
    stored: ({ atomizations }) => Object.values(atomizations.get('only').modelFailures ?? {}),
  },
  validate: {
    args: ['validate', '--again'],
    stored: ({ certificates }) => [...certificates.all()].flatMap(({ rejection }) => rejection ?? []),
  },
};

/** One environment, and its one validated range. */
export async function oneRange() {
  const parts = await deskParts({ only: desk() }, [lineTemplate(1)]);
  await atomize([], parts);
  const candidates = [...(await composeAll(parts.workspace)).values()];
  await validate(candidates, parts);
  const copyTo = (folder = scratchFolder()) => {
    cpSync(parts.workspace.folder, folder, { recursive: true });
    return Workspace.open(folder);
  };
  return { parts, candidates, copyTo };
}

/** A server that closes when the test ends, with the options that name it. */
export async function modelServer(script) {
  const server = await startScriptedModel(script);
  onTestFinished(() => server.close());
  return { ...server, args: ['--model', MODEL, '--base-url', server.baseUrl] };
}

/** The environment of a process that is killed as it first hands text with `words` to this function of Node's. */
export function killedAt(module, name, words) {
  const file = join(scratchFolder(), 'kill.cjs');
  writeFileSync(
    file,
    `const api = require('node:${module}');
    const real = api.${name};
    api.${name} = (...args) => {
      if (args.some((arg) => String(arg).includes(${JSON.stringify(words)}))) process.kill(process.pid, 'SIGKILL');
      return real(...args);
    };
    require('node:module').syncBuiltinESMExports();`,
  );
  return { NODE_OPTIONS: `--require ${file}` };
}
