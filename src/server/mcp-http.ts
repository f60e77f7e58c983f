import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import {
  createMcpHandler,
  hostHeaderValidationResponse,
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  originValidationResponse,
} from '@modelcontextprotocol/server';
import { sha256 } from '../hashing/content-id.js';
import { mcpServerFor, type ServedRun } from './mcp-server.js';

const LAST_REPLIES_MS = 2000;

export interface McpEndpoint extends AsyncDisposable {
  url: string;
  token: string;
}

/** Serves on loopback alone, to requests that bear a random token and come from no foreign page. */
export async function serveMcpOverHttp(run: ServedRun, port: number): Promise<McpEndpoint> {
  const token = randomBytes(24).toString('base64url');
  const digestOf = (text: string): Buffer => Buffer.from(sha256(text));
  const handler = createMcpHandler(() => mcpServerFor(run));
  const answer = (request: Request): Response | Promise<Response> => {
    const foreign =
      hostHeaderValidationResponse(request, localhostAllowedHostnames()) ??
      originValidationResponse(request, localhostAllowedOrigins());
    if (foreign) return foreign;
    const isKnown = timingSafeEqual(digestOf(request.headers.get('authorization') ?? ''), digestOf(`Bearer ${token}`));
    return isKnown
      ? handler.fetch(request)
      : new Response('The bearer token is missing or wrong.\n', {
          status: 401,
          headers: { 'www-authenticate': 'Bearer' },
        });
  };

  const server = createServer(getRequestListener(answer, { overrideGlobalObjects: false }));
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`,
    token,
    async [Symbol.asyncDispose]() {
      const impatience = setTimeout(() => server.closeAllConnections(), LAST_REPLIES_MS);
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(impatience);
      await handler.close();
    },
  };
}
