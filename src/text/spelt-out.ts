import { printable } from './printable.js';

const PLAIN = /^[\t\n\x20-\x7e]*$/;

function speltText(text: string): string {
  return PLAIN.test(text) ? text : text.replaceAll('\r\n', '\n').replace(/[^\t\n]+/g, printable);
}

/**
 * A JSON value with the escapes, controls and bidirectional overrides of every string spelt out. All data passes
 * through here on its way in, so no view can forget to. Line breaks and tabs are kept.
 */
export function speltOut<Value>(value: Value): Value {
  if (typeof value === 'string') return speltText(value) as Value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(speltOut) as Value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [speltText(key), speltOut(item)])) as Value;
}
