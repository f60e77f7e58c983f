// A model server on loopback that takes its time, and keeps its own count.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const ECHO = { function: { name: 'bash', arguments: JSON.stringify({ command: 'echo hi' }) } };

/** Every reply calls `echo hi`. A request that finds `room` others there gets a 429. */
export async function slowServer({ replyMs, room = Infinity }) {
  const count = { requests: 0, turnedAway: 0, mostHeld: 0 };
  let held = 0;
  const server = createServer(async (request, response) => {
    const { length } = await text(request);
    const id = `call-${++count.requests}`;
    response.setHeader('content-type', 'application/json');
    if (held >= room) {
      count.turnedAway++;
      return response.writeHead(429).end(JSON.stringify({ error: { message: 'Too many requests at once.' } }));
    }
    count.mostHeld = Math.max(count.mostHeld, ++held);
    await sleep(replyMs);
    held--;
    response.end(
      JSON.stringify({
        choices: [{ message: { role: 'assistant', tool_calls: [{ id, ...ECHO }] }, finish_reason: 'tool_calls' }],
        usage: { prompt_tokens: Math.ceil(length / 4), completion_tokens: 1 },
      }),
    );
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { count, baseUrl: `http://127.0.0.1:${server.address().port}/v1` };
}
