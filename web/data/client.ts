import { speltOut } from '../../src/text/spelt-out.js';
import { queryOf } from './location.js';
import type { ApiError } from './shapes.js';

const TOKEN_KEY = 'rangefactory-token';

/** Moves the token from the address to this origin's storage, so that new tabs work and a copied link holds none. */
function takeToken(): string {
  const given = new URLSearchParams(location.search).get('token');
  try {
    if (given === null) return localStorage.getItem(TOKEN_KEY) ?? '';
    localStorage.setItem(TOKEN_KEY, given);
    history.replaceState(null, '', location.pathname + location.hash);
  } catch {
    // Storage is switched off, so the token stays in the address.
  }
  return given ?? '';
}

const token = takeToken();

/** The answer as it was sent. Use it only for values that must go back to the server unchanged. */
export async function requestVerbatim<Answer>(route: string, init: RequestInit = {}): Promise<Answer> {
  const headers = { authorization: `Bearer ${encodeURIComponent(token)}` };
  const response = await fetch(`api/${route}`, { ...init, headers }).catch((cause: unknown) => {
    throw new Error('The server does not answer. Is `rangefactory view` still running?', { cause });
  });
  if (response.ok) return (await response.json()) as Answer;
  if (response.status === 401)
    throw new Error('The token is missing or out of date. Open the whole address that `rangefactory view` printed.');
  const { error } = (await response.json().catch(() => ({ error: response.statusText }))) as ApiError;
  throw new Error(speltOut(error));
}

export async function request<Answer>(route: string, init?: RequestInit): Promise<Answer> {
  return speltOut(await requestVerbatim<Answer>(route, init));
}

export function openStream(route: string, params: object = {}): EventSource {
  return new EventSource(`api/${route}${queryOf({ ...params, token })}`);
}
