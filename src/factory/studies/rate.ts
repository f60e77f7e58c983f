import type { Interval } from '../../stats/interval.js';
import { wilson } from '../../stats/wilson.js';

/** A share with its Wilson 95% interval. `rate` is null when nothing was counted. */
export interface Rate extends Interval {
  count: number;
  of: number;
  rate: number | null;
}

export function rateOf<T>(items: readonly T[], holds: (item: T) => boolean): Rate {
  const [count, of] = [items.filter(holds).length, items.length];
  return { count, of, rate: of > 0 ? count / of : null, ...wilson(count, of) };
}

/** `a` less `b`, as a fraction, with Newcombe's interval for independent samples. Null if either counted nothing. */
export function differenceOf(a: Rate, b: Rate): (Interval & { estimate: number }) | null {
  if (a.rate === null || b.rate === null) return null;
  const estimate = a.rate - b.rate;
  return {
    estimate,
    low: estimate - Math.hypot(a.rate - a.low, b.high - b.rate),
    high: estimate + Math.hypot(a.high - a.rate, b.rate - b.low),
  };
}
