// Follows a guide of the manual as its reader would: one shell, an empty folder, and each block as it is written.
import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { cacheFolder } from '../../src/app/machine.js';
import { shellWords } from '../../src/domain/shell-words.js';
import { blocksOf } from './manual.js';
import { BIN } from './ranges.js';

/** Where the guides take the reader's model to be. It is the only text that is replaced. */
const READERS_MODEL = 'http://127.0.0.1:8000/v1';
const END_OF_STEP = '\u001e';

/** `shown` is the output that the guide gives below the step. */
type Step = { script: string; shown: string };

function stepsOf(markdown: string): Step[] {
  const steps: Step[] = [];
  for (const { language, text, lead } of blocksOf(markdown)) {
    const file = /Save\sthis\sas\s`([^`]+)`[^`]*:$/.exec(lead)?.[1];
    const last = steps.at(-1);
    if (file) steps.push({ script: `${shellWords(['printf', '%s', text])} >${shellWords([file])}`, shown: '' });
    else if (language === 'sh') steps.push({ script: text, shown: '' });
    else if (language === 'text' && last) last.shown += text;
    else throw new Error(`This block is not a command, a file to save or an output:\n${text}`);
  }
  return steps;
}

const withoutLayout = (line: string): string =>
  line
    .replace(/\b[0-9a-f]{12,}\b/g, 'ID')
    .replace(/─+/g, '─')
    .replace(/\s+/g, ' ')
    .trim();

/** Ids and the widths of columns may differ, and "…" stands for any text. */
function linesMissingFrom(printed: string, shown: string): string[] {
  const lines = printed.split('\n').map(withoutLayout);
  return shown.split('\n').filter((line) => {
    const parts = withoutLayout(line).split('…');
    const pattern = new RegExp(`^${parts.map((part) => part.replace(/[^\w\s]/g, '\\$&')).join('.*')}$`);
    return !lines.some((one) => pattern.test(one));
  });
}

/** Throws if a command fails, or does not print a line that the guide shows. Programs in `home/bin` are on the path. */
export async function followGuide(
  markdown: string,
  { home, modelUrl = READERS_MODEL, env = {} }: { home: string; modelUrl?: string; env?: NodeJS.ProcessEnv },
): Promise<void> {
  const steps = stepsOf(markdown.replaceAll(READERS_MODEL, modelUrl));
  const bin = join(home, 'bin');
  mkdirSync(bin, { recursive: true });
  symlinkSync(BIN, join(bin, 'rangefactory'));
  const PATH = [bin, dirname(process.execPath), process.env.PATH].join(':');
  const script = steps.map((step) => `${step.script}\nprintf '${END_OF_STEP}'`).join('\n');
  const shell = promisify(execFile)('bash', ['-eo', 'pipefail', '-c', `exec 2>&1 </dev/null\n${script}`], {
    cwd: home,
    env: { PATH, HOME: home, RANGEFACTORY_CACHE: cacheFolder(), ...env },
  });
  const { stdout } = await shell.catch((error: { stdout: string }) => error);
  const printed = stdout.split(END_OF_STEP);
  const faults = steps.slice(0, printed.length).flatMap(({ script, shown }, index) => {
    const output = printed[index] ?? '';
    if (index === printed.length - 1) return `${script}failed:\n${output}`;
    const missing = linesMissingFrom(output, shown);
    return missing.length > 0 ? `${script}did not print:\n${missing.join('\n')}\nIt printed:\n${output}` : [];
  });
  if (faults.length > 0) throw new Error(faults.join('\n'));
}
