import { present } from '../../domain/errors.js';
import { Limits } from '../../domain/service.js';
import { MIB } from '../../input/regular-file.js';
import type { Field } from './field.js';
import type { Findings } from './findings.js';

/** A service's caps. Compose's own outrank `defaults`. */
export function readLimits(service: Field, defaults: Limits, findings: Findings): Limits {
  const deployed = service.get('deploy')?.get('resources')?.get('limits');
  const cap = (
    name: 'memoryMb' | 'processes',
    fields: (Field | undefined)[],
    read: (field: Field) => number,
  ): number => {
    const [field, other] = fields.filter((candidate) => candidate !== undefined);
    if (!field) return defaults[name];
    const asked = read(field);
    if (other && read(other) !== asked) throw field.error(`disagrees with ${other.key}; keep one of them`);
    const { minValue, maxValue } = Limits.shape[name].unwrap();
    const granted =
      asked <= 0
        ? defaults[name]
        : Math.min(Math.max(asked, present(minValue, 'a floor')), present(maxValue, 'a ceiling'));
    const unit = name === 'memoryMb' ? ' MiB' : '';
    if (granted !== asked)
      findings.note(
        field,
        `every host has a cap from ${minValue} to ${maxValue}${unit}; this one gets ${granted}${unit}`,
      );
    return granted;
  };
  return {
    ...defaults,
    memoryMb: cap('memoryMb', [service.get('mem_limit'), deployed?.get('memory')], mebibytes),
    processes: cap('processes', [service.get('pids_limit'), deployed?.get('pids')], (field) => field.integer()),
  };
}

const mebibytes = (field: Field): number => Math.ceil(bytesIn(field) / MIB);

/** Negative for -1, which asks for no limit. */
export function bytesIn(field: Field, text = field.text()): number {
  const [, amount, unit] = /^(-1|\d+(?:\.\d+)?) ?(?:([kmgtp])i?)?b?$/.exec(text.toLowerCase()) ?? [];
  if (!amount) throw field.mismatch('an amount of memory, such as 512m or 1.5g');
  return Math.min(Math.ceil(Number(amount) * 1024 ** (unit ? 1 + 'kmgtp'.indexOf(unit) : 0)), Number.MAX_SAFE_INTEGER);
}
