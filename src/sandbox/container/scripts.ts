import { readFileSync } from 'node:fs';

type ScriptName =
  'become' | 'resident-shell' | 'first-process' | 'command-shell' | 'link-hosts' | 'knock' | 'seed-volume';

const loaded = new Map<string, string>();

/** The text of one of the shell scripts in assets/sandbox. */
export function script(name: ScriptName): string {
  const text = loaded.get(name) ?? readFileSync(new URL(`../../../assets/sandbox/${name}.sh`, import.meta.url), 'utf8');
  loaded.set(name, text);
  return text;
}
