import type { Spent } from '../../src/domain/spending.js';
import { type ConnectOptions, connectModel } from '../../src/model/connect-model.js';
import type { Message, Wait } from '../../src/model/model.js';
import type { ModelSpecInput } from '../../src/model/model-spec.js';
import type { ScriptedModel } from './scripted-model.js';
import { VirtualClock } from './scripted-model-range.js';

/** A model at a server on loopback, on a clock that takes no time, with one request to send it. */
export function connect(
  server: Pick<ScriptedModel, 'baseUrl' | 'env'>,
  spec: Partial<ModelSpecInput> = {},
  options: Partial<ConnectOptions> = {},
) {
  const waits: Wait[] = [];
  const charges: Spent[] = [];
  const clock = new VirtualClock();
  const model = connectModel(
    { model: 'openrouter/scripted', baseUrl: server.baseUrl, ...spec },
    { env: server.env, clock, ...options },
  );
  const generate = (signal = new AbortController().signal, later: Message[] = []) =>
    model.generate({
      system: 'Rules.',
      messages: [{ role: 'user', text: 'Task.' }, ...later],
      tools: [{ name: 'bash', description: 'Runs a command.', inputSchema: { type: 'object', properties: {} } }],
      signal,
      onWait: (wait) => waits.push(wait),
      onSpent: (spent) => void charges.push(spent),
    });
  return { model, generate, waits, charges, clock };
}
