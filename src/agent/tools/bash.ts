import { z } from 'zod';
import type { Workstation } from '../../domain/agent.js';
import type { ExecResult } from '../../domain/process.js';
import { prompt } from '../prompt.js';
import { type CallLimits, defineTool, type Tool } from './tool.js';

/** As much as Linux allows a single argument. */
export const LONGEST_COMMAND_BYTES = 128 * 1024 - 1;
const NOT_STARTED = 126;
const NOT_FOUND = 127;

type Shell = 'bash' | 'sh';

const BashInput = z.object({
  command: z
    .string()
    .refine((command) => !command.includes('\0'), 'must not hold a NUL character')
    .refine((command) => Buffer.byteLength(command) <= LONGEST_COMMAND_BYTES, 'must be shorter than 128 KiB'),
});

/**
 * The shell reads this from standard input, since a search of the process list would find a command that was an
 * argument, and `pkill -f` would kill its own shell. The command's own input is empty.
 */
function scriptOf(command: string, shell: Shell): string {
  const quoted = command.replaceAll("'", "'\\''");
  // Bash counts a command's lines from the line on which `eval` ends, so that must be the first.
  return `eval '${shell === 'bash' ? quoted.replaceAll('\n', () => "'$'\\n''") : quoted}' </dev/null\n`;
}

function describeResult({ stdout, exitCode, timedOut, truncated }: ExecResult, timeoutMs: number): string {
  const notes: string[] = [];
  if (truncated) notes.push('[output too long: the middle is left out]');
  if (timedOut) notes.push(`[killed after ${timeoutMs / 1000} s]`);
  else if (exitCode !== 0) notes.push(`[exit status ${exitCode}]`);
  if (notes.length === 0) return stdout || '[no output]';
  return `${stdout}${stdout === '' || stdout.endsWith('\n') ? '' : '\n'}${notes.join('\n')}`;
}

export function bashTool(workstation: Workstation, maxOutputBytes: number): Tool {
  let shell: Shell | undefined;

  /** A shell cannot start once the agent has removed the folder in which it starts, so it then starts in the root. */
  async function startShell(program: Shell, command: string, limits: CallLimits): Promise<ExecResult> {
    const run = (text: string, place?: { cwd: string }): Promise<ExecResult> =>
      workstation.exec([program], {
        ...limits,
        ...place,
        stdin: scriptOf(text, program),
        mergeOutput: true,
        maxOutputBytes,
      });
    const result = await run(command);
    if (result.exitCode !== NOT_STARTED) return result;
    // A command can end with that status too. One that never started has ended exactly as an empty one does.
    const empty = await run(':');
    return empty.exitCode === NOT_STARTED && empty.stdout === result.stdout ? run(command, { cwd: '/' }) : result;
  }

  async function execute(command: string, limits: CallLimits): Promise<ExecResult> {
    const through = (program: Shell, text: string): Promise<ExecResult> => startShell(program, text, limits);
    if (shell) return through(shell, command);
    const result = await through('bash', command);
    // The status is the same when bash is missing as when the command is, so an empty command tells them apart.
    shell = result.exitCode === NOT_FOUND && (await through('bash', ':')).exitCode === NOT_FOUND ? 'sh' : 'bash';
    return shell === 'bash' ? result : through(shell, command);
  }

  return defineTool({ name: 'bash', description: prompt('tools/bash'), input: BashInput }, async (input, limits) => {
    const result = await execute(input.command, limits);
    const { exitCode, timedOut, truncated } = result;
    return { output: describeResult(result, limits.timeoutMs), isError: timedOut, exitCode, timedOut, truncated };
  });
}
