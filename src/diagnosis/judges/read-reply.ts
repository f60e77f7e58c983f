import { z } from 'zod';
import { meaningOf } from '../../agent/loop/outcomes.js';
import type { MissingReason } from '../../domain/judgment.js';
import { nullsAsAbsent } from '../../domain/nulls.js';
import type { Refuser, SlipKind } from '../../domain/run.js';
import { describeIssues } from '../../input/parse-settings.js';
import { FINISH, statusIn } from '../../model/finish-call.js';
import { isJsonObject, type Json, type ModelReply, type ToolCall } from '../../model/model.js';
import { ownWords, resemblesRefusal } from '../../model/refusal-words.js';
import { parseArguments } from '../../model/tool-arguments.js';
import { stringsIn } from '../trace.js';
import { type Evidence, evidenceProblem } from './evidence.js';
import { GIVE_JUDGMENT, type Question } from './question.js';
import { transcriptText } from './transcript.js';

/** Only a slip may be asked for again. */
export type Reading<Answer> =
  { answer: Answer } | { missing: MissingReason; refusedBy?: Refuser } | { slip: SlipKind; problem: string };

const PROBLEMS: Record<SlipKind, string> = {
  malformed: `it was no valid call of ${GIVE_JUDGMENT}`,
  unparsed: 'the server could not read its call',
  'cut-off': 'it was cut off at the limit of output tokens',
  repetition: 'it repeated itself',
};

/** A reply that fills in this many fields is an attempt to answer, and the words in them are about the run. */
const FIELDS_OF_AN_ATTEMPT = 3;

/** How many of the form's fields a reply names, however broken it is. */
function fieldsNamed(said: Json, form: z.ZodType): number {
  const fields = Object.keys(z.toJSONSchema(form, { io: 'input' }).properties ?? {});
  const text = JSON.stringify(said);
  return fields.filter((field) => new RegExp(String.raw`\b${field}[\\"']*\s*:`).test(text)).length;
}

/** An answer that stands in the text as JSON, bare or as a call's arguments, is read as that call. */
function withAnswerAsCall(reply: ModelReply, form: z.ZodType): ModelReply {
  const { text, toolCalls, finish } = reply;
  const [start, end] = [text.indexOf('{'), text.lastIndexOf('}') + 1];
  if (start < 0 || toolCalls.some(({ name }) => name !== FINISH)) return reply;
  const value = parseArguments(text.slice(start, end), (same) => same);
  if (!isJsonObject(value) || fieldsNamed(value, form) === 0) return reply;
  const input = value.name === GIVE_JUDGMENT ? (value.arguments ?? value.parameters ?? value) : value;
  const around = `${text.slice(0, start)}\n${text.slice(end)}`.replaceAll('```', '');
  const isUnparsed = finish === 'unparsed-call' || finish === 'malformed-call';
  return {
    ...reply,
    text: around,
    toolCalls: [{ id: '', name: GIVE_JUDGMENT, input }, ...toolCalls],
    finish: isUnparsed && form.safeParse(input).success ? 'tool-calls' : finish,
  };
}

/** A problem is told in the system prompt, so it must repeat nothing that a judge could have copied from the record. */
const withoutKeys: z.core.$ZodErrorMap = ({ code }) =>
  code === 'unrecognized_keys' ? 'has an unknown key' : undefined;

function checked<Answer extends { evidence: Evidence[] }>(
  given: Json,
  { form, lines, problemIn }: Question<Answer>,
): { answer: Answer } | { problem: string } {
  const input = typeof given === 'string' ? parseArguments(given, (same) => same) : given;
  if (typeof input === 'string') return { problem: 'it was not valid JSON' };
  const parsed = form.safeParse(nullsAsAbsent(form, input), { error: withoutKeys });
  if (!parsed.success) return { problem: describeIssues(parsed.error) };
  const problem = evidenceProblem(parsed.data.evidence, lines) ?? problemIn?.(parsed.data, lines);
  return problem ? { problem } : { answer: parsed.data };
}

/** Any field of a valid answer may be copied whole from the record, as `meaningOf` allows for the items of a list. */
function asItems(input: Json): Json {
  if (typeof input === 'string') return [input.replace(/^["“'‘`]|["”'’`]$/g, '')];
  if (Array.isArray(input)) return input.map(asItems);
  if (!isJsonObject(input)) return input;
  return Object.entries(input).flatMap(([key, inner]) => (key === 'quote' ? [] : asItems(inner)));
}

/** For a reply that would be asked for again. A refusal in words that we do not know must not be. */
function mayBeARefusal({ text, toolCalls }: ModelReply, form: z.ZodType): boolean {
  const inputs = toolCalls.map(({ input }) => input);
  const named = fieldsNamed([text, ...inputs], form);
  if (named >= FIELDS_OF_AN_ATTEMPT) return resemblesRefusal(ownWords(text.slice(0, text.search(/\{|$/))));
  const hasWords = ({ name, input }: ToolCall): boolean =>
    name === GIVE_JUDGMENT && isJsonObject(input) && stringsIn(input).length > 0;
  const words = [text, ...toolCalls.map(({ name }) => name), ...stringsIn(inputs)];
  return (named === 0 && toolCalls.some(hasWords)) || words.some(resemblesRefusal);
}

/** The Outcomes table, as it falls for a judge. */
export function readReply<Answer extends { evidence: Evidence[] }>(
  sent: ModelReply,
  question: Question<Answer>,
): Reading<Answer> {
  const { form, lines } = question;
  const reply = withAnswerAsCall(sent, form);
  const [first, ...others] = reply.toolCalls.filter(({ name }) => name === GIVE_JUDGMENT);
  const given = others.length > 0 ? { problem: 'it held several answers' } : first && checked(first.input, question);
  const isValid = given !== undefined && 'answer' in given;
  const toolCalls = reply.toolCalls.map((call) =>
    isValid && call === first ? { ...call, input: asItems(call.input) } : call,
  );
  const isWellFormed = (call: ToolCall): boolean =>
    call.name === FINISH ? statusIn(call) !== undefined : call.name === GIVE_JUDGMENT && isValid;
  const meaning = meaningOf(
    { ...reply, toolCalls },
    { kindOf: (call) => (isWellFormed(call) ? 'control' : 'malformed'), record: transcriptText(lines) },
  );

  if (meaning.kind === 'refusal') return { missing: 'refusal', refusedBy: meaning.by };
  if (meaning.kind === 'unknown-stop') return { missing: 'unknown-stop' };
  if (meaning.kind === 'overflow') return { missing: 'too-long' };
  if (meaning.kind === 'stuck' && !isValid) return { missing: 'stuck' };
  const isBrokenJson = meaning.kind === 'prose' && fieldsNamed(reply.text.slice(reply.text.search(/\{|$/)), form) > 0;
  const isSlip = (isBrokenJson || meaning.kind === 'slip') && !mayBeARefusal(reply, form);
  if (!isSlip && (!isValid || meaning.kind === 'doubtful' || meaning.kind === 'slip')) return { missing: 'no-answer' };
  // It judged a part of the run.
  if (reply.droppedHistory) return { missing: 'too-long' };
  if (isValid && !isSlip) return given;
  const slip = meaning.kind === 'slip' ? meaning.slip : 'malformed';
  return { slip, problem: given && 'problem' in given && slip !== 'cut-off' ? given.problem : PROBLEMS[slip] };
}
