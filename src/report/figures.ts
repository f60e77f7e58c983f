// How numbers read in a report. None of it depends on the machine's locale.
import type { Spent } from '../domain/spending.js';
import type { Interval } from '../stats/interval.js';

export const UNKNOWN = '–';

export function whole(value: number): string {
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function counted(count: number, noun: string): string {
  return `${whole(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function percent(rate: number | null | undefined): string {
  return rate === null || rate === undefined ? UNKNOWN : `${points(rate)}%`;
}

export function points(rate: number): string {
  return (100 * rate).toFixed(1);
}

export function signedPoints(difference: number): string {
  const size = points(Math.abs(difference));
  return size === '0.0' ? size : `${difference < 0 ? '-' : '+'}${size}`;
}

export function logits(value: number): string {
  return value.toFixed(2).replace(/^-(?=0\.00$)/, '');
}

export function span({ low, high }: Interval, figure: (value: number) => string): string {
  return `${figure(low)} to ${figure(high)}`;
}

export function duration(ms: number): string {
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : `${(ms / 60_000).toFixed(1)} min`;
}

export function dollars(usd: number): string {
  if (usd >= 100) return `$${whole(usd)}`;
  return `$${usd > 0 && usd < 0.01 ? usd.toPrecision(2) : usd.toFixed(2)}`;
}

export function cost(usd: number, isEstimate: boolean): string {
  return `${isEstimate ? 'about ' : ''}${dollars(usd)}`;
}

export function pValue(p: number): string {
  return p < 0.001 ? '<0.001' : p.toFixed(3);
}

export function spentText({ requests, inputTokens, outputTokens, usd, guessedUsd, unpricedRequests }: Spent): string {
  const tokens = `${counted(requests, 'request')}, ${whole(inputTokens)} input and ${whole(outputTokens)} output tokens`;
  if (unpricedRequests === requests) return `${tokens}, with no price given`;
  const unpriced = unpricedRequests > 0 ? `, of which ${counted(unpricedRequests, 'request')} had no price` : '';
  return `${cost(usd, guessedUsd > 0)} for ${tokens}${unpriced}`;
}
