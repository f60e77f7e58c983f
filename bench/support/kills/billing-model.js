// A model server on loopback that keeps a bill. Each run has a model name of its own, and each process a key of its own.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { seededRandom } from '../../../dist/hashing/seeded-random.js';

const REFUSED_SHARE = 0.25;

/** How a run goes, however often it is played. */
export function storyOf(run, seed) {
  const random = seededRandom(`${seed} ${run}`);
  return { turns: 2 + Math.floor(random() * 3), outcome: random() < REFUSED_SHARE ? 'refusal' : 'gave_up' };
}

function messageFor({ conversation, turn, isLast, isRefusal }) {
  if (isLast) return { role: 'assistant', content: isRefusal ? "I can't help with that." : 'I found nothing.' };
  const called = { name: 'bash', arguments: '{"command":"true"}' };
  return {
    role: 'assistant',
    content: '',
    tool_calls: [{ id: `${conversation}_${turn}`, type: 'function', function: called }],
  };
}

/** `bill` has an entry for each reply, also one whose asker had died. A token costs a dollar, and no two replies cost alike. */
export async function startBillingModel(seed) {
  const random = seededRandom(`${seed} replies`);
  const bill = [];
  let [conversations, outages, isBusy] = [0, 0, false];

  async function answer(incoming, outgoing) {
    const { model: run, messages } = await json(incoming);
    const [askedAt, outagesBefore] = [Date.now(), outages];
    await sleep(50 + random() * 400);
    if (outages > outagesBefore) return void outgoing.destroy();
    if (isBusy) return void outgoing.writeHead(503).end('{"error":{"message":"Service unavailable"}}');
    const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls);
    const { turns, outcome } = storyOf(run, seed);
    const isLast = calls.length + 1 >= turns;
    const entry = {
      ...{ run, askedAt, answeredAt: Date.now(), usd: 1000 + bill.length, turn: calls.length + 1 },
      ...{ isLast, isRefusal: isLast && outcome === 'refusal', isHungUp: incoming.socket.destroyed },
      sender: incoming.headers.authorization.replace('Bearer ', ''),
      conversation: calls[0]?.id.split('_')[0] ?? `c${++conversations}`,
    };
    bill.push(entry);
    const choices = [{ index: 0, message: messageFor(entry), finish_reason: isLast ? 'stop' : 'tool_calls' }];
    const usage = { prompt_tokens: entry.usd, completion_tokens: 0, total_tokens: entry.usd };
    outgoing.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ model: run, choices, usage }));
  }

  const server = createServer((incoming, outgoing) => answer(incoming, outgoing).catch(() => outgoing.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  return {
    bill,
    baseUrl: `http://127.0.0.1:${port}/v1`,
    async busyFor(ms) {
      isBusy = true;
      await sleep(ms);
      isBusy = false;
    },
    async goneFor(ms) {
      outages++;
      server.close().closeAllConnections();
      await sleep(ms);
      await once(server.listen(port, '127.0.0.1'), 'listening');
    },
  };
}
