// What mini-swe-agent's messages mean. Version 1 has only text, and version 2 also has calls, and facts under `extra`.
import { z } from 'zod';
import { orUndefined } from '../../domain/errors.js';
import { type ApiMessage, factsOf } from './api-message.js';
import { addMessage, ChatMessage } from './chat-messages.js';
import { ifValid } from './log-fields.js';
import { textOf } from './message-content.js';
import { replyIn } from './response-items.js';
import type { Result, Transcript } from './transcript.js';

/** Those of its bundled settings. A log's own pattern is not run, since it could take any time. */
const COMMAND_MARKS: [opening: RegExp, closing: string][] = [
  [/```mswea_bash_command[ \t]*\r?\n/, '\n```'],
  [/<mswea_bash_command>/, '</mswea_bash_command>'],
  [/<bash_code>/, '</bash_code>'],
  [/```bash[ \t]*\r?\n/, '\n```'],
];

/** It runs nothing of a reply that holds two. */
function commandIn(text: string): string | undefined {
  for (const [opening, closing] of COMMAND_MARKS) {
    const commands = text
      .split(opening)
      .slice(1)
      .filter((rest) => rest.includes(closing));
    if (commands.length > 0) return commands.length === 1 ? commands[0]?.split(closing, 1)[0] : undefined;
  }
  return undefined;
}

const Text = ifValid(z.string());
const JsonResult = z.object({
  returncode: z.int(),
  output: Text,
  output_head: Text,
  output_tail: Text,
  exception_info: Text,
});

const TAGGED = /^(?:<exception>.*?<\/exception>\s*)?<returncode>(-?\d{1,9})<\/returncode>/s;
/** Version 1 prints a Python dictionary where no template is set. */
const PRINTED = /^Observation: \{'output': (['"])(.*)\1, 'returncode': (-?\d{1,9})[,}]/s;
const KILLED = /^The last command <command>.*<\/command> timed out/s;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\\': '\\', "'": "'" };

/** What the model was shown, with any quoting taken off. Undefined if the text has no known form of a result. */
function resultIn(text: string): Result | undefined {
  const json = text.trimStart().startsWith('{')
    ? JsonResult.safeParse(orUndefined(() => JSON.parse(text))).data
    : undefined;
  if (json && (json.output ?? json.output_head) !== undefined) {
    const shown = json.output ?? `${json.output_head}\n[…]\n${json.output_tail ?? ''}`;
    const output = [shown, json.exception_info].filter(Boolean).join('\n');
    return { output, exitCode: json.returncode, ...(json.output === undefined && { truncated: true }) };
  }
  const [, , printed, code] = PRINTED.exec(text) ?? [];
  if (printed !== undefined)
    return { output: printed.replace(/\\(.)/gs, (whole, letter) => ESCAPES[letter] ?? whole), exitCode: Number(code) };
  if (KILLED.test(text)) return { output: text, isError: true, timedOut: true };
  const status = TAGGED.exec(text)?.[1];
  if (status === undefined) return undefined;
  return { output: text, exitCode: Number(status), ...(text.includes('\n<elided_chars>') && { truncated: true }) };
}

export const isMiniMessage = ({ role, content, extra }: ApiMessage): boolean =>
  role === 'exit' ||
  (extra?.actions ?? extra?.returncode) !== undefined ||
  (role === 'user' && /^(<returncode>|Observation: \{'output': )/.test(textOf(content)));

function resultOf({ content, extra, tool_call_id: callId }: ApiMessage): Result {
  const text = textOf(content);
  const { returncode, exception_info: exception } = extra ?? {};
  return {
    callId,
    ...(resultIn(text) ?? { output: text }),
    ...(returncode !== undefined && { exitCode: returncode }),
    ...(exception && { isError: true }),
    ...(exception && / timed out after /.test(exception) && { timedOut: true }),
  };
}

/** Version 2 leaves a reply that it could not parse out of its messages, and keeps it beside the complaint. */
function addSlip(transcript: Transcript, complaint: ApiMessage): void {
  const { response, model_response: content } = complaint.extra ?? {};
  const kept = response?.output ? replyIn({ output: response.output }) : response?.choices?.[0]?.message;
  const reply = ChatMessage.safeParse(kept).data ?? ChatMessage.parse({ role: 'assistant', content });
  addMessage(transcript, { ...reply, role: 'assistant' }, { ...factsOf(complaint), reply: { slip: 'malformed' } });
  const output = textOf(complaint.content);
  for (const { id } of reply.tool_calls) transcript.result({ callId: id, output, isError: true });
  if (reply.tool_calls.length === 0) transcript.prompt('user', output);
}

export function addMiniMessages(transcript: Transcript, messages: readonly ApiMessage[]): void {
  /** The reply whose text holds a command, or may, and has had no result. A person's own commands have none. */
  let asked: ApiMessage | undefined;
  let calls: (string | undefined)[] = [];
  for (const message of messages) {
    const { role, extra } = message;
    const text = textOf(message.content);
    const isResult = extra?.returncode !== undefined || resultIn(text) !== undefined || transcript.awaitsCommand;
    if (role === 'assistant') {
      const action = message.action ?? (extra?.actions ? extra.actions[0]?.command : commandIn(text));
      addMessage(transcript, { ...message, action }, factsOf(message));
      calls = message.tool_calls.map(({ id }) => id);
    } else if (extra?.interrupt_type === 'FormatError') addSlip(transcript, message);
    else if (role === 'tool') {
      transcript.result(resultOf(message));
      calls.shift();
    } else if (role === 'exit') {
      // The command that submits ends the run before its result is written. The submission is what it printed.
      if (extra?.exit_status === 'Submitted' && (asked || calls.length > 0))
        transcript.result({ callId: calls.at(-1), output: text });
      else if (text && text !== extra?.exit_status) transcript.prompt('system', text, { role: 'harness' });
    } else if (role !== 'user') addMessage(transcript, message);
    else if (asked && isResult && !extra?.interrupt_type && !extra?.actions) transcript.result(resultOf(message));
    else transcript.prompt('user', text);
    asked = role === 'assistant' && calls.length === 0 ? message : undefined;
  }
}
