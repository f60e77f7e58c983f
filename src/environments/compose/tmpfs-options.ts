import type { Mount } from '../../domain/service.js';
import type { Field } from './field.js';
import type { Findings } from './findings.js';
import { bytesIn } from './limits.js';

type Options = NonNullable<Mount['tmpfs']>;

const USUAL = ['', 'ro', 'rw', 'noexec', 'nosuid', 'nodev'];

function sized(field: Field, text?: string): Options {
  const bytes = bytesIn(field, text);
  return bytes > 0 ? { bytes } : {};
}

function moded(field: Field, text: string): Options {
  const [, octal] = /^(?:0o?)?([0-7]{1,4})$/.exec(text) ?? [];
  if (!octal) throw field.error(`"${text}" is not a mode in octal, such as 1777`);
  return { mode: Number.parseInt(octal, 8) };
}

/** The options after the colon of an item of `tmpfs`. */
export function shortTmpfsOptions(field: Field, written: string, findings: Findings): Options {
  const options: Options = {};
  for (const option of written.split(',').filter((one) => !USUAL.includes(one))) {
    const [name = '', value = ''] = option.split('=');
    if (name === 'size' && !value.endsWith('%')) Object.assign(options, sized(field, value));
    else if (name === 'mode') Object.assign(options, moded(field, value));
    else if ((name === 'uid' || name === 'gid') && /^\d{1,9}$/.test(value)) options[name] = Number(value);
    else if (option === 'exec' || option === 'suid') options[option] = true;
    else findings.note(field, `its option "${option}" is not applied`);
  }
  return options;
}

/** The `tmpfs` key of an item of `volumes`. As in Compose, a bare number is decimal unless it starts with 0. */
export function longTmpfsOptions(section: Field | undefined): Options {
  const [size, mode] = ['size', 'mode'].map((key) => section?.only(['size', 'mode']).get(key));
  const octal = (text: string): string => (/^[1-9]\d*$/.test(text) ? Number(text).toString(8) : text);
  return { ...(size && sized(size)), ...(mode && moded(mode, octal(mode.text()))) };
}
