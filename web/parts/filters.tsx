import { type ReactNode, useEffect, useRef, useState } from 'react';
import { printable } from '../../src/text/printable.js';
import { changed, go, type Params, replace } from '../data/location.js';
import { whole, words } from './figures.js';

const TYPING_PAUSE_MS = 250;

export interface Option {
  value: string;
  runs?: number;
}

interface ChoiceProps {
  name: string;
  options: Option[];
  params: Params;
  /** By default the name. */
  label?: string | undefined;
  /** Most things have no value of it, so a single option already narrows them. */
  isSparse?: boolean;
}

/** A filter that lives in the address under `name`. One with nothing to choose between is left out. */
export function FilterChoice({ name, options, params, label = name, isSparse }: ChoiceProps): ReactNode {
  const value = params[name] ?? '';
  if (value === '' && options.length < (isSparse ? 1 : 2)) return null;
  const all = value === '' || options.some((option) => option.value === value) ? options : [{ value }, ...options];
  return (
    <select
      aria-label={label}
      className={value === '' ? undefined : 'chosen'}
      value={value}
      onChange={(event) => go(changed({ [name]: event.target.value, offset: undefined }))}
    >
      <option value="">Any {label}</option>
      {all.map(({ value: text, runs }) => (
        <option key={text} value={text}>
          {`${/^\d+$/.test(text) ? `${name} ` : ''}${printable(text)}${runs === undefined ? '' : ` (${whole(runs)})`}`}
        </option>
      ))}
    </select>
  );
}

/** Like `FilterChoice`, but several options can be ticked. They stand in the address parted by commas. */
export function FilterTicks({ name, options, params }: Omit<ChoiceProps, 'label' | 'isSparse'>): ReactNode {
  const menu = useRef<HTMLDetailsElement>(null);
  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    const close = (): void => menu.current?.removeAttribute('open');
    addEventListener('pointerdown', ({ target }) => menu.current?.contains(target as Node) || close(), { signal });
    addEventListener('keydown', ({ key }) => key === 'Escape' && close(), { signal });
    return () => listening.abort();
  }, []);
  const chosen = params[name]?.split(',').filter(Boolean) ?? [];
  if (chosen.length === 0 && options.length < 2) return null;
  const unknown = chosen.filter((value) => !options.some((option) => option.value === value));
  const toggle = (value: string): void => {
    const next = chosen.includes(value) ? chosen.filter((other) => other !== value) : [...chosen, value];
    go(changed({ [name]: next.join(','), offset: undefined }));
  };
  return (
    <details className="ticks" ref={menu}>
      <summary className={chosen.length > 0 ? 'button chosen' : 'button'}>
        {chosen.length > 0 ? printable(chosen.map(words).join(', ')) : `Any ${name}`}
      </summary>
      <fieldset aria-label={name}>
        {[...options, ...unknown.map((value) => ({ value, runs: 0 }))].map(({ value, runs = 0 }) => (
          <label key={value}>
            <input type="checkbox" checked={chosen.includes(value)} onChange={() => toggle(value)} />
            {printable(words(value))} ({whole(runs)})
          </label>
        ))}
      </fieldset>
    </details>
  );
}

export function FilterText({ label, params }: { label: string; params: Params }): ReactNode {
  const stored = params.q ?? '';
  const [text, setText] = useState(stored);
  useEffect(() => setText(stored), [stored]);
  useEffect(() => {
    if (text === stored) return;
    const timer = setTimeout(() => replace(changed({ q: text, offset: undefined })), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text, stored]);
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={text}
      onChange={(e) => setText(e.target.value)}
    />
  );
}

/** The filters that a link set and that have no control of their own. `labels` words each by its name. */
export function FilterChips({ labels, params }: { labels: Record<string, string>; params: Params }): ReactNode {
  return Object.entries(labels).map(([name, label]) => {
    const value = params[name];
    return (
      value && (
        <a key={name} className="chip" title="Remove this filter" href={changed({ [name]: '', offset: '' })}>
          {label} <b>{printable(value)}</b> ✕
        </a>
      )
    );
  });
}

export function only(params: Params, names: readonly string[]): Params {
  return Object.fromEntries(Object.entries(params).filter(([name, value]) => value && names.includes(name)));
}

interface SwitchProps<Value> {
  label: string;
  options: readonly Value[];
  value: Value;
  onChange: (value: Value) => void;
  titleOf?: (value: Value) => string;
}

export function Switch<Value extends string>({
  label,
  options,
  value,
  onChange,
  titleOf = String,
}: SwitchProps<Value>): ReactNode {
  return (
    <fieldset className="switch" aria-label={label}>
      {options.map((option) => (
        <button type="button" key={option} aria-pressed={option === value} onClick={() => onChange(option)}>
          {titleOf(option)}
        </button>
      ))}
    </fieldset>
  );
}
