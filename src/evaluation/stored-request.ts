// What lets a later command go on with a plan, without its options being typed again.
import { z } from 'zod';
import { CUSTOM_AGENT } from '../agent/custom-scaffold.js';
import { orUndefined } from '../domain/errors.js';
import { FORMAT_VERSION } from '../domain/names.js';
import { parseStored } from '../workspace/stored-json.js';
import type { Workspace } from '../workspace/workspace.js';
import { Experiment } from './experiment.js';

/** A login or a query in an address, or a header's own value, may be a key. A summariser's settings can have them too. */
function mayHoldSecret(key: string, value: unknown): boolean {
  if (typeof value === 'object' && value !== null) {
    if (key === 'headers' && Object.values(value).some((header) => typeof header === 'string')) return true;
    return Object.entries(value).some(([inner, held]) => mayHoldSecret(inner, held));
  }
  const url = key === 'baseUrl' ? orUndefined(() => new URL(String(value))) : undefined;
  return Boolean(url?.username || url?.password || url?.search || url?.hash);
}

/** Replaces an earlier one, so that the latest prices and addresses hold. Secrets and a user's own code are never stored. */
export function storeRequest(plan: string, parts: readonly Experiment[], { controls }: Workspace): Promise<void> {
  const isCustom = parts.some(({ agents }) => agents.some(({ name }) => name === CUSTOM_AGENT));
  if (isCustom || mayHoldSecret('', parts)) return controls.requests.remove(plan);
  const createdAt = new Date().toISOString();
  return controls.requests.put({
    formatVersion: FORMAT_VERSION,
    id: plan,
    parts: JSON.parse(JSON.stringify(parts)),
    createdAt,
  });
}

export function storedRequest(
  plan: string,
  { controls }: Workspace,
): { parts: Experiment[]; createdAt: string } | undefined {
  const stored = controls.requests.find(plan);
  const file = controls.requests.pathOf(plan);
  return stored && { ...stored, parts: parseStored(JSON.stringify(stored.parts), z.array(Experiment), { file }) };
}
