import { InputError } from '../domain/errors.js';
import { codeOf } from './atomic-file.js';
import { NewerFormatError } from './stored-json.js';

/** Told of each file that is passed over. The error's message names the file and what is wrong with it. */
export type OnDamage = (error: Error, id: string) => void;

/** For a reader whose result is shown beside a report or a list of runs, which names the file already. */
export const namedElsewhere: OnDamage = () => {};

/** Gathers the messages of damaged files, each once. */
export function damageList(): { onDamage: (error: Error) => void; messages(): string[] } {
  const messages = new Set<string>();
  return { onDamage: ({ message }) => void messages.add(message), messages: () => [...messages] };
}

/** Says of each damaged file, once, that it is left out. */
export function notingDamage(note: (line: string) => void): OnDamage {
  const said = new Set<string>();
  return ({ message }) => {
    if (!said.has(message)) note(`Left out: ${message}`);
    said.add(message);
  };
}

/** For `catch`: tells of damage and gives undefined, and throws anything else. */
export function passingOver(onDamage: (error: Error) => void): (error: unknown) => undefined {
  return (error) => {
    if (!isDamage(error)) throw error;
    onDamage(error);
  };
}

/** Undefined where `read` meets damage, which throws without `onDamage`. */
export function unlessDamaged<T>(id: string, read: () => T, onDamage: OnDamage | undefined): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!onDamage || !isDamage(error)) throw error;
    onDamage(error, id);
    return undefined;
  }
}

/** What can be wrong with one file. Running out of descriptors or memory says nothing about it. */
const FILE_FAULTS = [
  'ENOENT',
  'EACCES',
  'EISDIR',
  'ENOTDIR',
  'ELOOP',
  'EIO',
  'EUCLEAN',
  'EBADMSG',
  'ERR_STRING_TOO_LONG',
];

/** Whether a reader may pass over the file and go on. A later version's file is sound, and is refused instead. */
export function isDamage(error: unknown): error is Error {
  if (error instanceof InputError) return !(error instanceof NewerFormatError);
  return error instanceof Error && FILE_FAULTS.includes(codeOf(error) ?? '');
}
