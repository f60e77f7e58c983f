import { InputError, type SourcePosition } from '../../domain/errors.js';

export interface Finding {
  /** Such as `services.web.privileged`. */
  key: string;
  reason: string;
  position: SourcePosition;
}

export interface MissingFile extends Finding {
  /** For a bind, the folder that an engine would make, relative to the project's. */
  folder?: string;
}

type Place = Pick<Finding, 'key' | 'position'> & { unset?: readonly string[] };

export const findingText = ({ key, reason, position }: Finding): string =>
  new InputError(`${key}: ${reason}`, position).message;

/** Adds the variables that left a gap in a faulty text, since they are the likely cause. */
export function explained(reason: string, unset: readonly string[] = []): string {
  if (unset.length === 0) return reason;
  const cause = `${unset.join(' and ')} ${unset.length > 1 ? 'are' : 'is'} not set`;
  return `${reason}, because ${cause}. Give a value in .env, or with "env import --var ${unset[0]}=VALUE"`;
}

/** What a reader has to say about keys that it does not honour. Each thing is said once. */
export class Findings {
  readonly refusals: Finding[] = [];
  readonly notes: Finding[] = [];
  readonly missingFiles: MissingFile[] = [];
  readonly #said = new Set<string>();

  refuse(place: Place, reason: string): void {
    this.#add(this.refusals, place, explained(reason, place.unset));
  }

  note(place: Place, reason: string): void {
    this.#add(this.notes, place, reason);
  }

  miss(place: Place, reason: string, folder?: string): void {
    this.#add(this.missingFiles, place, explained(reason, place.unset), folder ? { folder } : {});
  }

  #add(list: Finding[], { key, position }: Place, reason: string, more = {}): void {
    const line = `${key}\n${reason}`;
    if (!this.#said.has(line)) list.push({ key, reason, position, ...more });
    this.#said.add(line);
  }
}
