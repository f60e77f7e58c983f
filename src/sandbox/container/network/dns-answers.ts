import { type Answer, decode, encode, type Question, RECURSION_AVAILABLE, RECURSION_DESIRED } from 'dns-packet';
import { orUndefined } from '../../../domain/errors.js';
import type { NamedAddress } from './host-names.js';

/** What DNS over UDP allows without extensions. */
const MAX_QUERY_BYTES = 512;
/** So many fit in that size whatever a host's name, so no client has to ask again over TCP. */
const MAX_ANSWERS = 5;
const TTL_SECONDS = 600;
const OPCODE_BITS = 0x7800;
const NO_SUCH_NAME = 3;
/** A name with other bytes could not be written back as it came. */
const WRITABLE_NAME = /^[!-~]+$/;
const LOCALHOST: NamedAddress = { address: '127.0.0.1', names: ['localhost'] };

export interface DnsReply {
  bytes: Buffer;
  /** The name that was asked for, if it is none of the known ones. */
  unknownName?: string;
}

/** Answers from the first of the lists that has the name. Whatever is not one plain question gets no reply. */
export function replyTo(message: Buffer, lists: readonly (readonly NamedAddress[])[]): DnsReply | undefined {
  const query = message.length <= MAX_QUERY_BYTES ? orUndefined(() => decode(message)) : undefined;
  const [question, ...others] = query?.questions ?? [];
  const flags = query?.flags ?? 0;
  if (query?.type !== 'query' || flags & OPCODE_BITS || question?.class !== 'IN' || others.length > 0) return undefined;
  if (!WRITABLE_NAME.test(question.name)) return undefined;

  const records = [[LOCALHOST], ...lists].map((list) => recordsOf(question, list)).find(({ length }) => length > 0);
  const bytes = encode({
    type: 'response',
    id: query.id,
    flags: (flags & RECURSION_DESIRED) | RECURSION_AVAILABLE | (records ? 0 : NO_SUCH_NAME),
    questions: [question],
    answers: records?.filter(({ type }) => type === question.type).slice(0, MAX_ANSWERS) ?? [],
  });
  return { bytes, ...(!records && { unknownName: question.name }) };
}

/** The records that a name has, of any type. */
function recordsOf({ name }: Question, list: readonly NamedAddress[]): Answer[] {
  const wanted = name.toLowerCase();
  const record = (type: 'A' | 'PTR', data: string): Answer => ({ type, name, ttl: TTL_SECONDS, data });
  return list.flatMap(({ address, names }) => {
    if (names.some((one) => one.toLowerCase() === wanted)) return record('A', address);
    const isReverse = wanted === `${address.split('.').reverse().join('.')}.in-addr.arpa`;
    return isReverse ? names.slice(0, 1).map((first) => record('PTR', first)) : [];
  });
}
