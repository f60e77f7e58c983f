// Other agents' own logs. They change with each release, so they are named here, and left to others to convert.
import { isObject } from './log-fields.js';

type Entry = Record<string, unknown>;

const isOneOf = (value: unknown, pattern: RegExp): boolean => typeof value === 'string' && pattern.test(value);

const isOpenHandsEvent = (entry: unknown): boolean =>
  isObject(entry) &&
  !('role' in entry) &&
  isOneOf(entry.source, /^(user|agent|environment)$/) &&
  (isOneOf(entry.action ?? entry.observation, /^\w+$/) || isOneOf(entry.kind, /Event$/));

const BY_ATIF_MAKE = 'Convert it to ATIF with "atif-make FILE" (from PyPI), and import the result';
const BY_HARBOR =
  'Convert it to ATIF with Harbor (harborframework.com), which writes agent/trajectory.json for each of its trials, and import that';

const AGENTS: [name: string, wrote: (entry: Entry) => boolean, advice: string][] = [
  [
    'Codex',
    ({ type, payload }) =>
      (isOneOf(type, /^(session_meta|response_item|event_msg|turn_context)$/) && isObject(payload)) ||
      isOneOf(type, /^(thread|turn|item)\.(started|completed)$/),
    BY_ATIF_MAKE,
  ],
  [
    'Claude Code',
    (entry) =>
      ['parentUuid', 'leafUuid'].some((key) => key in entry) ||
      isOneOf(entry.type, /^(file-history-snapshot|queue-operation)$/) ||
      (entry.subtype === 'init' && 'session_id' in entry),
    BY_ATIF_MAKE,
  ],
  [
    'OpenHands',
    (entry) => isOpenHandsEvent(entry) || (Array.isArray(entry.history) && isOpenHandsEvent(entry.history[0])),
    BY_HARBOR,
  ],
  ['Gemini CLI', (entry) => 'sessionId' in entry && 'projectHash' in entry, BY_HARBOR],
];

/** Completes "FILE …", if the entry is of such a log. */
export function otherAgentsLog(entry: Entry): string | undefined {
  const [name, , advice] = ('role' in entry ? undefined : AGENTS.find(([, wrote]) => wrote(entry))) ?? [];
  return name && `is a log of ${name}, whose own format is not read. ${advice}.`;
}
