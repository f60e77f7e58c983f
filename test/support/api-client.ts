// The built `view` command, and a script's way of talking to it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { BIN, BRIEF } from './ranges.js';

async function* messagesIn(response) {
  let message = {};
  for await (const line of createInterface({ input: response })) {
    const [, field, value] = /^(\w+): (.*)$/s.exec(line) ?? [];
    if (field) message[field] = field === 'data' ? JSON.parse(value) : value;
    else if (message.event) {
      yield message;
      message = {};
    }
  }
}

export async function startView(folder, args = [], env = {}) {
  const child = spawn(process.execPath, [BRIEF, BIN, '-C', folder, 'view', ...args], {
    env: { ...process.env, ...env },
  });
  const stderr = text(child.stderr);
  const exited = once(child, 'exit');
  const failed = exited.then(async () => Promise.reject(new Error(await stderr)));
  const [address] = await Promise.race([once(createInterface({ input: child.stdout }), 'line'), failed]);
  const { port, searchParams } = new URL(address);
  const token = searchParams.get('token');

  /** Sends the path and the headers just as they are given. A header that is null is left out. */
  async function send(path, { method = 'GET', headers = {}, body } = {}) {
    const all = Object.entries({ authorization: `Bearer ${token}`, ...headers }).filter(([, value]) => value !== null);
    const sent = request({ host: '127.0.0.1', port, path, method, headers: Object.fromEntries(all), agent: false });
    const [response] = await once(sent.end(body), 'response');
    sent.on('error', () => {});
    return response;
  }
  async function ask(path, options?) {
    const response = await send(path, options);
    const body = await text(response);
    const json = body && response.headers['content-type'] === 'application/json' ? JSON.parse(body) : undefined;
    return { status: response.statusCode, headers: response.headers, body, json };
  }
  return {
    ...{ address, port, token, ask },
    async get(route) {
      const { status, json, body } = await ask(`/api/${route}`);
      if (status !== 200) throw new Error(`${route} gave ${status}: ${body}`);
      return json;
    },
    post: (route, body = {}, headers = {}) =>
      ask(`/api/${route}`, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...headers },
        body: typeof body === 'string' ? body : JSON.stringify(body),
      }),
    async stream(route, headers = {}) {
      const response = await send(`/api/${route}`, { headers });
      if (response.statusCode !== 200) throw new Error(`${route} gave ${await text(response)}`);
      const messages = messagesIn(response);
      return {
        /** The messages up to the first that passes, or to the stream's end. */
        async until(isWanted = (_) => false) {
          const seen = [];
          for (let next = await messages.next(); !next.done; next = await messages.next()) {
            seen.push(next.value);
            if (isWanted(next.value)) break;
          }
          return seen;
        },
        [Symbol.dispose]: () => response.destroy(),
      };
    },
    signal: (name) => child.kill(name),
    async stop() {
      child.kill('SIGINT');
      return { status: (await exited)[0], stderr: await stderr };
    },
    async [Symbol.asyncDispose]() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}
