import { z } from 'zod';
import { prompt } from '../../agent/prompt.js';
import { finishTool } from '../../agent/tools/tool.js';
import type { WrittenQuestion } from '../../domain/question.js';
import { contentId } from '../../hashing/content-id.js';
import type { ToolDefinition } from '../../model/model.js';
import type { Evidence } from './evidence.js';
import { type Line, transcriptText } from './transcript.js';

export const GIVE_JUDGMENT = 'give_judgment';

/** What is asked, of whichever record. */
export interface Form<Answer extends { evidence: Evidence[] } = { evidence: Evidence[] }> {
  /** Without `instructions`, also its prompt's name under `assets/prompts/judges/`. */
  name: string;
  /** For a written question: its system prompt, and the plain data from which a worker builds the same form. */
  instructions?: string;
  written?: WrittenQuestion;
  form: z.ZodType<Answer>;
  /** Why an answer of the right shape does not fit the record. It must quote neither. */
  problemIn?(answer: Answer, lines: readonly Line[]): string | undefined;
}

export interface Question<Answer extends { evidence: Evidence[] } = { evidence: Evidence[] }> extends Form<Answer> {
  lines: readonly Line[];
  /** Another run that some of the lines are from. */
  reference?: string;
  /** The judge is told of each. */
  isBlind?: boolean | undefined;
  isShortened?: boolean | undefined;
}

type Override = NonNullable<z.core.ToJSONSchemaParams['override']>;

/** Zod gives a record's fixed keys under `required` alone, and Gemini rejects a required name that is no property. */
const withRecordsSpelledOut: Override = ({ jsonSchema: schema }) => {
  const { propertyNames, required, additionalProperties: value } = schema;
  if (!propertyNames || !required || !value) return;
  schema.properties = Object.fromEntries(required.map((key) => [key, value]));
  schema.additionalProperties = false;
  delete schema.propertyNames;
};

function schemaOf(form: z.ZodType, override?: Override): Record<string, unknown> {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(form, { io: 'input', ...(override && { override }) });
  return schema;
}

export function toolsFor(form: z.ZodType): ToolDefinition[] {
  const inputSchema = schemaOf(form, withRecordsSpelledOut);
  return [{ name: GIVE_JUDGMENT, description: prompt('tools/give-judgment'), inputSchema }, finishTool().definition];
}

/** All that a judge is sent for a question. */
export function requestOf({ name, instructions, form, lines, isBlind, isShortened }: Question): {
  system: string;
  record: string;
  tools: ToolDefinition[];
} {
  const system = [
    instructions ?? prompt(`judges/${name}`, { rules: prompt('judges/rules') }),
    ...(isBlind ? [prompt('judges/blind')] : []),
    ...(isShortened ? [prompt('judges/shortened')] : []),
  ].join('\n\n');
  return { system, record: transcriptText(lines), tools: toolsFor(form) };
}

/** Stored answers are found by this, so a change to a prompt or a form has every such question paid for again. */
export function askedId(judge: string, run: string, question: Question): string {
  const { system, record } = requestOf(question);
  // A stored answer bears its question's name, which a written question's prompt does not hold.
  const named = question.written && { name: question.name };
  return contentId('judgment', { judge, run, system, record, form: schemaOf(question.form), ...named });
}
