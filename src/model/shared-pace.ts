import { sha256 } from '../hashing/content-id.js';
import { baseUrlOf, type ModelSpec } from './model-spec.js';

/** Where processes that use one model agree on when it may be asked. A fault of the store holds nothing up, and is not thrown. */
export interface SharedPace {
  /** Gives 0 and counts a request as sent, or gives the milliseconds after which to ask again. */
  take(key: string, intervalMs: number): Promise<number>;
  /** Holds everyone's requests. */
  pause(key: string, durationMs: number): Promise<void>;
}

/** A provider limits an account's use of a model, whatever the other settings are. */
export function paceKeyOf(spec: ModelSpec): string {
  const { origin, pathname } = new URL(baseUrlOf(spec));
  return sha256(JSON.stringify([spec.model, origin + pathname.replace(/\/+$/, ''), spec.keyVariable])).slice(0, 32);
}
