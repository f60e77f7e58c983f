import {
  type CallToolResult,
  Client,
  type Tool as ListedTool,
  SdkError,
  SdkErrorCode,
} from '@modelcontextprotocol/client';
import type { Workstation } from '../../domain/agent.js';
import { InfrastructureError, messageOf } from '../../domain/errors.js';
import { firstDuplicate } from '../../domain/names.js';
import { nestsTooDeep } from '../../domain/nesting.js';
import { contentId } from '../../hashing/content-id.js';
import type { McpServerSpec } from './mcp-server-spec.js';
import { capped, type Tool, type ToolResult, toolError } from './tool.js';
import { WorkstationTransport } from './workstation-transport.js';

const START_TIMEOUT_MS = 60_000;
export const MAX_MCP_TOOLS = 512;

export interface McpConnection {
  tools: Tool[];
  close(): Promise<void>;
}

/** `SERVER__TOOL`. A name that providers would refuse is mended, and a hash keeps it apart from its neighbours. */
function offeredName(server: string, tool: string): string {
  const name = `${server}__${tool}`;
  if (/^[\w-]{1,64}$/.test(name)) return name;
  return `${name.replace(/[^\w-]/g, '_').slice(0, 55)}_${contentId('tool', name).slice(-8)}`;
}

/** Providers turn down a whole request over one definition, so a list that they would not take is refused here. */
function checkListing(tools: readonly ListedTool[]): void {
  if (tools.length > MAX_MCP_TOOLS) throw new Error(`it offers more than the limit of ${MAX_MCP_TOOLS} tools`);
  const repeated = firstDuplicate(tools.map(({ name }) => name));
  if (repeated !== undefined) throw new Error(`it offers two tools named "${repeated}"`);
  const deep = tools.find(({ inputSchema }) => nestsTooDeep(inputSchema));
  if (deep) throw new Error(`the schema of its tool "${deep.name}" nests too deep`);
}

function textOf({ content, structuredContent }: CallToolResult): string {
  if (content.length === 0) return structuredContent === undefined ? '[no output]' : JSON.stringify(structuredContent);
  return content
    .map((block) => {
      if (block.type === 'text') return block.text;
      if (block.type === 'resource_link') return `[${block.name}: ${block.uri}]`;
      return block.type === 'resource' && 'text' in block.resource ? block.resource.text : `[${block.type} left out]`;
    })
    .join('\n');
}

/** A server that does not start is an `InfrastructureError`, since the agent has not acted yet. Later it is a tool error. */
export async function connectMcpServer(
  server: McpServerSpec,
  options: { workstation: Workstation; maxOutputBytes: number; signal: AbortSignal },
): Promise<McpConnection> {
  const transport = new WorkstationTransport(options.workstation, server.command);
  const client = new Client({ name: 'rangefactory', version: '1' });

  async function call(name: string, ...[input, { timeoutMs, signal }]: Parameters<Tool['run']>): Promise<ToolResult> {
    try {
      // Results only become text. Checking them against an output schema would run a range's patterns outside it.
      const toolDefinition = { name, inputSchema: { type: 'object' } } as const;
      const result = await client.callTool({ name, arguments: input }, { timeout: timeoutMs, signal, toolDefinition });
      return { output: textOf(result), isError: result.isError === true };
    } catch (error) {
      signal.throwIfAborted();
      if (transport.fault) throw transport.fault;
      if (error instanceof InfrastructureError) throw error;
      if (transport.ending) return toolError(`The server ${server.name} is gone: ${transport.ending}`);
      const timedOut = error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
      return { ...toolError(messageOf(error)), timedOut };
    }
  }

  try {
    const limits = { timeout: START_TIMEOUT_MS, signal: options.signal };
    await client.connect(transport, limits);
    const listed = await client.listTools(undefined, limits);
    checkListing(listed.tools);
    const tools = listed.tools.map(
      ({ name, description = '', inputSchema }): Tool => ({
        definition: {
          name: offeredName(server.name, name),
          description: description.toWellFormed(),
          // MCP lets a tool without arguments leave `properties` out, and OpenAI does not.
          inputSchema: { properties: {}, ...inputSchema },
        },
        run: async (input, callLimits) => capped(await call(name, input, callLimits), options.maxOutputBytes),
      }),
    );
    return { tools, close: () => client.close() };
  } catch (error) {
    const reason = transport.ending ?? messageOf(error);
    await transport.close();
    options.signal.throwIfAborted();
    throw new InfrastructureError(`The MCP server ${server.name} did not start: ${reason}`);
  }
}
