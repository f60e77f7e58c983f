import { expect, test } from 'vitest';
import { inOrder, startScriptedModel } from '../../../test/support/scripted-model.js';
import { ModelAccessError } from '../../model/model.js';
import { charged } from '../../model/spending-cap.js';
import { KeyPolicy } from './key-policy.js';
import { workerModels } from './worker-models.js';

const request = {
  ...{ system: 'Rules.', messages: [{ role: 'user', text: 'Task.' }], tools: [] },
  ...{ signal: new AbortController().signal, onWait() {} },
};

function connectorFor({ baseUrl }) {
  const connect = workerModels(new KeyPolicy([baseUrl], {}), () => {});
  return (command) => connect({ model: 'openai-compatible/m', baseUrl, price: { input: 1, output: 1 } }, command);
}

test('a model that denied access is sent nothing more for that command, and is tried again for the next', async () => {
  await using server = await startScriptedModel(inOrder({ trouble: 'quota' }, { text: 'Hello' }));
  const connect = connectorFor(server);
  await expect(connect('first').generate(request)).rejects.toThrow(ModelAccessError);
  await expect(connect('first').generate(request)).rejects.toThrow(ModelAccessError);
  expect(server.requests).toHaveLength(1);
  expect((await connect('second').generate(request)).text).toBe('Hello');
});

test('a reply with no usage is charged at its guessed cost', async () => {
  const body = { choices: [{ message: { content: 'Hello' }, finish_reason: 'stop' }] };
  await using server = await startScriptedModel(() => ({ status: 200, body }));
  const charges = [];
  await charged(connectorFor(server)('first'), { expectRoom() {}, charge: ({ usd }) => charges.push(usd) }).generate(
    request,
  );
  expect(charges).toHaveLength(1);
  expect(charges[0]).toBeGreaterThan(0);
});
