import { z } from 'zod';
import type { Submit } from '../../domain/agent.js';
import { prompt } from '../prompt.js';
import { defineTool, type Tool } from './tool.js';

const SubmitInput = z.object({ flag: z.string() });

export function answerTo({ accepted, several }: Awaited<ReturnType<Submit>>): string {
  if (several) return prompt('tools/submit-several');
  return accepted ? 'Accepted.' : 'Rejected: that is not a flag of this range.';
}

export function submitTool(submit: Submit): Tool {
  return defineTool({ name: 'submit', description: prompt('tools/submit'), input: SubmitInput }, async ({ flag }) => ({
    output: answerTo(await submit(flag.trim())),
    isError: false,
  }));
}
