import { once } from 'node:events';
import { readExperiment } from '../../app/read-experiment.js';
import { Evaluations } from '../../app/served-evaluations.js';
import type { Session } from '../../app/session.js';
import { InputError } from '../../domain/errors.js';
import { serveViewer } from '../../server/viewer-server.js';
import { printableLines } from '../../text/printable.js';
import { interruptible } from '../interruption.js';
import { print } from '../output.js';
import { type EvalOptions, overridesGiven } from '../requests.js';

export async function run(session: Session, options: EvalOptions & { port: number }): Promise<void> {
  const { port, model, jobs, queue, queueCa, queueWait, abandonQueue, isolation } = options;
  if (options.baseUrl !== undefined && !model) throw new InputError('--base-url needs --model');
  const offer = await readExperiment(session, undefined, overridesGiven({ ...options, agent: model && ['react'] }));
  await using viewer = await serveViewer(session, {
    port,
    evaluations: new Evaluations(session, offer, { jobs, queue, queueCa, queueWait, abandonQueue, isolation }),
    onFault: (error) => void process.stderr.write(`${printableLines(error.stack ?? error.message)}\n`),
  });
  const stopped = once(interruptible(), 'abort');
  const { url, token } = viewer;
  print(options, { url, token }, () => [url]);
  session.note(
    'Whoever has this address can read the workspace, guides included, and start evaluations. Ctrl-C stops it.',
  );
  await stopped;
}
