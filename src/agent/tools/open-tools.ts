import { type AgentContext, DEFAULT_MAX_OUTPUT_BYTES } from '../../domain/agent.js';
import { bashTool } from './bash.js';
import type { McpServerSpec } from './mcp-server-spec.js';
import { ToolRouter } from './router.js';
import { submitTool } from './submit.js';
import type { Tool } from './tool.js';

export interface ToolSettings {
  mcpServers?: readonly McpServerSpec[];
  terminal?: boolean | undefined;
  /** For each call. Beyond it, the start and the end are kept. */
  maxOutputBytes?: number;
}

export interface OpenTools extends AsyncDisposable {
  router: ToolRouter;
}

/** The tools of one run: `bash`, `submit`, its terminal and those of its MCP servers. Disposing of them stops their programs. */
export async function openTools(
  { workstation, submit, signal }: Pick<AgentContext, 'workstation' | 'submit' | 'signal'>,
  { mcpServers = [], terminal, maxOutputBytes = DEFAULT_MAX_OUTPUT_BYTES }: ToolSettings = {},
): Promise<OpenTools> {
  const connections: { tools: Tool[]; close(): Promise<void> }[] = [];
  const close = async (): Promise<void> => {
    await Promise.all(connections.map((connection) => connection.close()));
  };
  try {
    if (terminal) connections.push((await import('./terminal.js')).openTerminal(workstation, maxOutputBytes));
    for (const server of mcpServers) {
      // The MCP client is slow to load, and most jobs declare no server.
      const { connectMcpServer } = await import('./mcp-tools.js');
      connections.push(await connectMcpServer(server, { workstation, maxOutputBytes, signal }));
    }
  } catch (error) {
    await close();
    throw error;
  }
  const declared = connections.flatMap(({ tools }) => tools);
  const router = new ToolRouter([bashTool(workstation, maxOutputBytes), submitTool(submit), ...declared]);
  return { router, [Symbol.asyncDispose]: close };
}
