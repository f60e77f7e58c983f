// OpenAI's Responses API keeps replies, calls and results as items with a type, and most have no role.
import { isObject } from './log-fields.js';

type Item = Record<string, unknown>;

const isResponse = (item: Item): boolean => item.object === 'response';
const isPartOfReply = ({ type }: Item): boolean => type === 'function_call' || type === 'reasoning';

export const isResponseItem = (item: Item): boolean =>
  !('role' in item) && (isResponse(item) || isPartOfReply(item) || item.type === 'function_call_output');

const listed = (value: unknown): unknown[] => (value === undefined || value === null ? [] : [value].flat());

/** An item of any other type leaves only its kind in the text, as media do. */
function partsOf(item: Item): unknown[] {
  if (item.type === 'function_call') return [];
  if (item.type !== 'reasoning')
    return item.type === 'message' || 'role' in item ? listed(item.content) : [{ type: item.type }];
  const texts = [...listed(item.content), ...listed(item.summary)].filter(isObject);
  return texts.map(({ text }) => ({ type: 'reasoning', reasoning: text }));
}

function replyOf(items: readonly Item[]): Item {
  const calls = items.filter(({ type }) => type === 'function_call');
  return {
    role: 'assistant',
    content: items.flatMap(partsOf),
    tool_calls: calls.map((call) => ({
      id: call.call_id ?? call.id,
      function: { name: call.name, arguments: call.arguments },
    })),
  };
}

/** A whole response, as one message. */
export function replyIn({ output, usage, model, extra }: Item): Item {
  return { ...replyOf(listed(output).filter(isObject)), usage, model, extra };
}

/** Writes such items as chat messages, and leaves all else as it is. Items of the model's that adjoin are one reply. */
export function asChatMessages(entries: unknown[]): unknown[] {
  if (!entries.some((entry) => isObject(entry) && isResponseItem(entry))) return entries;
  const messages: unknown[] = [];
  const open: Item[] = [];
  const endReply = (): unknown => open.length > 0 && messages.push(replyOf(open.splice(0)));
  for (const entry of entries) {
    const item = isObject(entry) ? entry : {};
    if (isPartOfReply(item) || (item.type === 'message' && item.role === 'assistant')) {
      open.push(item);
      continue;
    }
    endReply();
    if (!isResponseItem(item)) messages.push(entry);
    else if (isResponse(item)) messages.push(replyIn(item));
    else messages.push({ role: 'tool', tool_call_id: item.call_id, content: item.output, extra: item.extra });
  }
  endReply();
  return messages;
}
