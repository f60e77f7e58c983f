import { type CallToolResult, ProtocolError, ProtocolErrorCode, Server, type Tool } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { OpenRun } from '../app/open-run.js';
import { VERSION } from '../input/version.js';
import type { Json } from '../model/model.js';

export type ServedRun = Pick<OpenRun, 'guest' | 'result'>;

/** Many clients do not show a server's instructions to their model. */
const TASK_TOOL: Tool = {
  name: 'task',
  description: 'Returns the task. It costs no turn.',
  inputSchema: { type: 'object', properties: {} },
};

const reply = (text: string, isError = false): CallToolResult => ({ content: [{ type: 'text', text }], isError });

/** Offers a run's tools, as our own agents have them. */
export function mcpServerFor({ guest: session, result }: ServedRun): Server {
  const server = new Server(
    { name: 'rangefactory', version: VERSION },
    { capabilities: { tools: {} }, instructions: session.task },
  );
  server.setRequestHandler('tools/list', () => ({
    tools: [...session.router.definitions, TASK_TOOL, session.finishTool] as Tool[],
  }));
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq }) => {
    if (params.name === 'task') return reply(session.task);
    if (params.name === session.finishTool.name) {
      session.finish((params.arguments ?? {}) as Json);
      const { id, outcome, reason, deepestHop, progress, turns } = await result;
      const structuredContent = { id, outcome, reason, deepestHop, progress, turns };
      return { ...reply(`The run is over.\n${JSON.stringify(structuredContent)}`), structuredContent };
    }
    const { output, isError } = await session.call(params.name, (params.arguments ?? {}) as Json, mcpReq.signal);
    // MCP makes this an error of the protocol. It has cost a turn all the same, as it would cost our own agents.
    if (!session.router.has(params.name)) throw new ProtocolError(ProtocolErrorCode.InvalidParams, output);
    return reply(output, isError);
  });
  return server;
}

/** The server outlives the run, and says that it is over, until the client closes its input or `signal` fires. */
export function serveMcpOverStdio(run: ServedRun, signal: AbortSignal): void {
  serveStdio(() => mcpServerFor(run));
  process.stdin.once('end', () => run.guest.end({ outcome: 'gave_up', reason: 'The agent disconnected.' }));
  signal.addEventListener('abort', () => process.stdin.destroy());
}
