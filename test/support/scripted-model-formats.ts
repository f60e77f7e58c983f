// The providers' wire formats, as far as the scripted model needs them.
import type { IncomingHttpHeaders } from 'node:http';

export type Format = 'responses' | 'messages' | 'gemini' | 'chat' | 'converse';

export interface ScriptedCall {
  name: string;
  /** A string is sent as it is, which makes malformed arguments. */
  input: unknown;
}

export type SeenMessage =
  | { role: 'user'; text: string }
  | { role: 'assistant'; text: string; calls: (ScriptedCall & { id: string })[]; signature?: string }
  | { role: 'tool'; id: string; output: string };

export interface Seen {
  system: string;
  messages: SeenMessage[];
  tools: string[];
}

export interface Said {
  servedAs?: string | undefined;
  text: string;
  calls: (ScriptedCall & { id: string })[];
  reasoning?: { text: string; signature: string };
  finish?: 'refusal' | 'length';
  usage: { input: number; cached: number; output: number };
}

/** What a provider answers with in place of a reply. */
export type Trouble = 'filter' | 'overflow' | 'bad-key' | 'unknown-model' | 'quota' | 'rate-limit' | 'down';

interface Wire {
  read(body: unknown): Seen;
  write(said: Said): unknown;
  troubles: Record<Trouble, [status: number, body: unknown]>;
}

const argumentsOf = (input: unknown): string => (typeof input === 'string' ? input : JSON.stringify(input));
const joined = (parts: readonly { text?: string }[] | string | null | undefined): string =>
  typeof parts === 'string' ? parts : (parts ?? []).map(({ text }) => text ?? '').join('');
const when = <T>(condition: unknown, item: T): T[] => (condition ? [item] : []);

const openAiError = (code: string | null, message: string): unknown => ({ error: { message, type: 'error', code } });
const OPENAI_TROUBLES: Wire['troubles'] = {
  filter: [400, openAiError('invalid_prompt', 'Your prompt was flagged as potentially violating our usage policy.')],
  overflow: [400, openAiError('context_length_exceeded', 'Your input exceeds the context window of this model.')],
  'bad-key': [401, openAiError('invalid_api_key', 'Incorrect API key provided.')],
  'unknown-model': [400, openAiError('model_not_found', 'The requested model does not exist.')],
  quota: [429, openAiError('insufficient_quota', 'You exceeded your current quota.')],
  'rate-limit': [429, openAiError('rate_limit_exceeded', 'Rate limit reached.')],
  down: [500, openAiError(null, 'The server had an error.')],
};

interface ResponsesItem {
  type?: string;
  role?: string;
  content?: string | { text?: string }[];
  call_id: string;
  name: string;
  arguments: string;
  output: string;
  encrypted_content?: string;
}

const responses: Wire = {
  read(body) {
    const { input, tools = [] } = body as { input: ResponsesItem[]; tools?: { name: string }[] };
    const seen: Seen = { system: '', messages: [], tools: tools.map(({ name }) => name) };
    for (const item of input) {
      if (item.role === 'system' || item.role === 'developer') seen.system += joined(item.content);
      else if (item.role === 'user') seen.messages.push({ role: 'user', text: joined(item.content) });
      else if (item.type === 'function_call_output') {
        seen.messages.push({ role: 'tool', id: item.call_id, output: item.output });
      } else {
        let last = seen.messages.at(-1);
        if (last?.role !== 'assistant') {
          last = { role: 'assistant', text: '', calls: [] };
          seen.messages.push(last);
        }
        if (item.type === 'reasoning' && last.calls.length === 0) last.signature = item.encrypted_content;
        else if (item.type !== 'function_call') last.text += joined(item.content);
        else last.calls.push({ id: item.call_id, name: item.name, input: JSON.parse(item.arguments) });
      }
    }
    return seen;
  },
  write({ text, calls, reasoning, finish, usage }) {
    const content =
      finish === 'refusal' ? { type: 'refusal', refusal: text } : { type: 'output_text', text, annotations: [] };
    return {
      output: [
        ...when(reasoning, {
          type: 'reasoning',
          id: `rs_${reasoning?.signature}`,
          encrypted_content: reasoning?.signature,
          summary: [{ type: 'summary_text', text: reasoning?.text }],
        }),
        ...when(text || finish === 'refusal', { type: 'message', role: 'assistant', id: 'msg', content: [content] }),
        ...calls.map(({ id, name, input }) => ({
          type: 'function_call',
          id: `fc_${id}`,
          call_id: id,
          name,
          arguments: argumentsOf(input),
        })),
      ],
      incomplete_details: finish === 'length' ? { reason: 'max_output_tokens' } : null,
      usage: {
        input_tokens: usage.input,
        input_tokens_details: { cached_tokens: usage.cached },
        output_tokens: usage.output,
      },
    };
  },
  troubles: OPENAI_TROUBLES,
};

interface Block {
  type: string;
  text?: string;
  id: string;
  name: string;
  input: unknown;
  signature?: string;
  tool_use_id: string;
  content: string;
}
const anthropicError = (type: string, message: string): unknown => ({ type: 'error', error: { type, message } });

const messages: Wire = {
  read(body) {
    const request = body as {
      system?: Block[];
      messages: { role: string; content: Block[] }[];
      tools?: { name: string }[];
    };
    return {
      system: joined(request.system),
      tools: (request.tools ?? []).map(({ name }) => name),
      messages: request.messages.flatMap(({ role, content }): SeenMessage[] => {
        if (role === 'assistant') {
          const calls = content
            .filter(({ type }) => type === 'tool_use')
            .map(({ id, name, input }) => ({ id, name, input }));
          return [{ role, text: joined(content), calls, signature: content[0]?.signature }];
        }
        return content.map((block) =>
          block.type === 'tool_result'
            ? { role: 'tool', id: block.tool_use_id, output: block.content }
            : { role: 'user', text: block.text ?? '' },
        );
      }),
    };
  },
  write: ({ text, calls, reasoning, finish, usage }) => ({
    type: 'message',
    content: [
      ...when(reasoning, { type: 'thinking', thinking: reasoning?.text, signature: reasoning?.signature }),
      ...when(text, { type: 'text', text }),
      ...calls.map((call) => ({ type: 'tool_use', ...call })),
    ],
    stop_reason: finish === 'length' ? 'max_tokens' : (finish ?? (calls.length > 0 ? 'tool_use' : 'end_turn')),
    usage: {
      input_tokens: usage.input - usage.cached,
      cache_read_input_tokens: usage.cached,
      output_tokens: usage.output,
    },
  }),
  troubles: {
    filter: [400, anthropicError('invalid_request_error', 'Output blocked by content filtering policy')],
    overflow: [400, anthropicError('invalid_request_error', 'prompt is too long: 200251 tokens > 200000 maximum')],
    'bad-key': [401, anthropicError('authentication_error', 'invalid x-api-key')],
    'unknown-model': [404, anthropicError('not_found_error', 'model: scripted')],
    quota: [400, anthropicError('invalid_request_error', 'Your credit balance is too low to access the API.')],
    'rate-limit': [429, anthropicError('rate_limit_error', 'This request would exceed your rate limit.')],
    down: [529, anthropicError('overloaded_error', 'Overloaded')],
  },
};

interface GeminiPart {
  text?: string;
  thought?: boolean;
  thoughtSignature?: string;
  /** Vertex takes no ids, and pairs a result with its call by name. */
  functionCall?: { id?: string; name: string; args: unknown };
  functionResponse?: { id?: string; name: string; response: { content: string } };
}
const googleError = (code: number, status: string, message: string, details: unknown[] = []): [number, unknown] => [
  code,
  { error: { code, status, message, details } },
];
const googleQuota = (quotaId: string): [number, unknown] =>
  googleError(429, 'RESOURCE_EXHAUSTED', 'You exceeded your current quota.', [
    { violations: [{ quotaId }] },
    { retryDelay: '36s' },
  ]);

const gemini: Wire = {
  read(body) {
    const request = body as {
      systemInstruction?: { parts: GeminiPart[] };
      contents: { role: string; parts: GeminiPart[] }[];
      tools?: { functionDeclarations: { name: string }[] }[];
    };
    return {
      system: joined(request.systemInstruction?.parts),
      tools: (request.tools?.[0]?.functionDeclarations ?? []).map(({ name }) => name),
      messages: request.contents.flatMap(({ role, parts }): SeenMessage[] => {
        if (role === 'model') {
          const calls = parts.flatMap(({ functionCall: call }) =>
            call ? [{ id: call.id ?? call.name, name: call.name, input: call.args }] : [],
          );
          const signature = parts.find(({ functionCall }) => functionCall)?.thoughtSignature;
          return [{ role: 'assistant', text: joined(parts.filter(({ thought }) => !thought)), calls, signature }];
        }
        return parts.map(({ functionResponse: result, text = '' }) =>
          result
            ? { role: 'tool', id: result.id ?? result.name, output: result.response.content }
            : { role: 'user', text },
        );
      }),
    };
  },
  write({ text, calls, reasoning, finish, usage }) {
    const usageMetadata = {
      promptTokenCount: usage.input,
      cachedContentTokenCount: usage.cached,
      candidatesTokenCount: usage.output,
    };
    // Gemini parses arguments itself, and withholds a call that it cannot parse.
    if (calls.some(({ input }) => typeof input === 'string')) {
      return { candidates: [{ content: {}, finishReason: 'MALFORMED_FUNCTION_CALL' }], usageMetadata };
    }
    const parts = [
      ...when(reasoning, { text: reasoning?.text, thought: true }),
      ...when(text, { text }),
      ...calls.map(({ id, name, input }, index) => ({
        functionCall: { id, name, args: input },
        thoughtSignature: index === 0 ? reasoning?.signature : undefined,
      })),
    ];
    const finishReason = finish ? { refusal: 'SAFETY', length: 'MAX_TOKENS' }[finish] : 'STOP';
    return { candidates: [{ content: { role: 'model', parts }, finishReason }], usageMetadata };
  },
  troubles: {
    filter: [200, { promptFeedback: { blockReason: 'PROHIBITED_CONTENT' } }],
    overflow: googleError(400, 'INVALID_ARGUMENT', 'The input token count (1200000) exceeds the maximum allowed.'),
    'bad-key': googleError(400, 'INVALID_ARGUMENT', 'API key not valid.', [{ reason: 'API_KEY_INVALID' }]),
    'unknown-model': googleError(404, 'NOT_FOUND', 'models/scripted is not found.'),
    quota: googleQuota('GenerateRequestsPerDayPerProjectPerModel'),
    'rate-limit': googleQuota('GenerateRequestsPerMinutePerProjectPerModel'),
    down: googleError(503, 'UNAVAILABLE', 'The model is overloaded.'),
  },
};

interface ChatMessage {
  role: string;
  content: string | null;
  tool_call_id: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  reasoning_details?: { signature: string }[];
}
const routerError = (code: number, message: string): [number, unknown] => [code, { error: { code, message } }];

/** Chat completions, with OpenRouter's signed reasoning and its errors. */
const chat: Wire = {
  read(body) {
    const request = body as { messages: ChatMessage[]; tools?: { function: { name: string } }[] };
    return {
      system: joined(request.messages.find(({ role }) => role === 'system')?.content),
      tools: (request.tools ?? []).map((tool) => tool.function.name),
      messages: request.messages.flatMap(({ role, content, ...message }): SeenMessage[] => {
        if (role === 'tool') return [{ role, id: message.tool_call_id, output: joined(content) }];
        if (role !== 'assistant') return when(role === 'user', { role: 'user', text: joined(content) });
        const calls = (message.tool_calls ?? []).map(({ id, function: call }) => ({
          id,
          name: call.name,
          input: JSON.parse(call.arguments),
        }));
        return [{ role, text: joined(content), calls, signature: message.reasoning_details?.[0]?.signature }];
      }),
    };
  },
  write: ({ text, calls, reasoning, finish, usage, servedAs }) => ({
    model: servedAs,
    choices: [
      {
        message: {
          role: 'assistant',
          content: text || null,
          reasoning: reasoning?.text,
          reasoning_details: when(reasoning, { type: 'reasoning.text', ...reasoning }),
          tool_calls: calls.map(({ id, name, input }) => ({
            id,
            type: 'function',
            function: { name, arguments: argumentsOf(input) },
          })),
        },
        finish_reason: finish === 'refusal' ? 'content_filter' : (finish ?? (calls.length > 0 ? 'tool_calls' : 'stop')),
      },
    ],
    usage: {
      prompt_tokens: usage.input,
      prompt_tokens_details: { cached_tokens: usage.cached },
      completion_tokens: usage.output,
      total_tokens: usage.input + usage.output,
    },
  }),
  troubles: {
    filter: routerError(403, 'This model requires moderation. Your input was flagged.'),
    overflow: routerError(400, "This endpoint's maximum context length is 8192 tokens."),
    'bad-key': routerError(401, 'No auth credentials found'),
    'unknown-model': routerError(400, 'scripted is not a valid model ID'),
    quota: routerError(402, 'Insufficient credits'),
    'rate-limit': routerError(429, 'Rate limit exceeded'),
    down: [200, routerError(502, 'Provider returned error')[1]],
  },
};

interface ConverseBlock {
  text?: string;
  toolUse?: { toolUseId: string; name: string; input: unknown };
  toolResult?: { toolUseId: string; content: ConverseBlock[] };
  reasoningContent?: { reasoningText: { signature: string } };
}

const converse: Wire = {
  read(body) {
    const request = body as {
      system?: ConverseBlock[];
      messages: { role: string; content: ConverseBlock[] }[];
      toolConfig?: { tools: { toolSpec: { name: string } }[] };
    };
    return {
      system: joined(request.system),
      tools: (request.toolConfig?.tools ?? []).map(({ toolSpec }) => toolSpec.name),
      messages: request.messages.flatMap(({ role, content }): SeenMessage[] => {
        if (role === 'assistant') {
          const calls = content.flatMap(({ toolUse: use }) => (use ? [{ ...use, id: use.toolUseId }] : []));
          return [
            { role, text: joined(content), calls, signature: content[0]?.reasoningContent?.reasoningText.signature },
          ];
        }
        return content.flatMap(({ toolResult: result, text = '' }): SeenMessage[] =>
          result
            ? [{ role: 'tool', id: result.toolUseId, output: joined(result.content) }]
            : when(text, { role: 'user', text }),
        );
      }),
    };
  },
  write({ text, calls, reasoning, finish, usage }) {
    const content = [
      ...when(reasoning, { reasoningContent: { reasoningText: reasoning } }),
      ...when(text, { text }),
      ...calls.map(({ id, name, input }) => ({ toolUse: { toolUseId: id, name, input } })),
    ];
    const usual = calls.length > 0 ? 'tool_use' : 'end_turn';
    return {
      output: { message: { role: 'assistant', content } },
      stopReason: finish ? { refusal: 'content_filtered', length: 'max_tokens' }[finish] : usual,
      usage: {
        inputTokens: usage.input - usage.cached,
        cacheReadInputTokens: usage.cached,
        outputTokens: usage.output,
      },
    };
  },
  troubles: {
    filter: [200, { output: { message: { role: 'assistant', content: [] } }, stopReason: 'guardrail_intervened' }],
    overflow: [400, { message: 'Input is too long for requested model.' }],
    'bad-key': [403, { message: 'The security token included in the request is invalid.' }],
    'unknown-model': [400, { message: 'The provided model identifier is invalid.' }],
    quota: [403, { message: "You don't have access to the model with the specified model ID." }],
    'rate-limit': [429, { message: 'Too many requests, please wait before trying again.' }],
    down: [503, { message: 'Bedrock is unable to process your request.' }],
  },
};

export const WIRES: Record<Format, Wire> = { responses, messages, gemini, chat, converse };

export function formatOf(path: string): Format {
  if (path.endsWith('/responses')) return 'responses';
  if (/(\/messages|:rawPredict|:streamRawPredict)$/.test(path)) return 'messages';
  if (/:(generate|streamGenerate)Content$/.test(path)) return 'gemini';
  if (/\/converse(-stream)?$/.test(path)) return 'converse';
  if (path.endsWith('/chat/completions')) return 'chat';
  throw new Error(`No provider serves ${path}`);
}

export function keyIn(headers: IncomingHttpHeaders): string | undefined {
  return (
    headers['api-key'] ??
    headers['x-api-key'] ??
    headers['x-goog-api-key'] ??
    headers.authorization?.replace('Bearer ', '')
  )?.toString();
}
