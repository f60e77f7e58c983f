// Reads the manual: its code blocks, the commands in them, and its links.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createProgram } from '../../src/cli/program.js';
import { splitShellWords } from '../../src/environments/compose/shell-words.js';

const FENCED = /^ *```(\w*).*\n([\s\S]*?)^ *```$/gm;
const SHELLS = ['sh', 'bash', 'shell', 'console'];

export const PAGES = [
  'README.md',
  ...readdirSync('docs', { recursive: true, encoding: 'utf8' }).flatMap((name) =>
    name.endsWith('.md') ? `docs/${name}` : [],
  ),
];

/** `lead` is the paragraph before the block. */
export function blocksOf(markdown: string): { language: string; text: string; lead: string }[] {
  return [...markdown.matchAll(FENCED)].map(({ 1: language = '', 2: text = '', index }) => ({
    language,
    text,
    lead: markdown.slice(0, index).trimEnd().split('\n\n').at(-1) ?? '',
  }));
}

const proseOf = (markdown: string): string => markdown.replace(FENCED, '');

/** A block that defines a function is a script, and stays whole. */
function commandsIn(text: string): string[] {
  if (/^\w+\(\) \{/m.test(text)) return [text];
  return text
    .replace(/\\\n\s*/g, '')
    .split('\n')
    .flatMap((line) => line.replace(/(^|\s)#(\s.*|$)/, '').split('&&'))
    .map((command) => command.trim())
    .filter(Boolean);
}

export function shellCommandsOf(markdown: string): string[] {
  return blocksOf(markdown).flatMap(({ language, text }) => (SHELLS.includes(language) ? commandsIn(text) : []));
}

/** Those in a sentence or a table. A usage line, which has brackets, is no command. */
export function inlineCommandsOf(markdown: string): string[] {
  const spans = [...proseOf(markdown).matchAll(/`([^`]+)`/g)].map(([, text = '']) => text.replace(/\s+/g, ' '));
  return spans
    .filter((text) => /^(rangefactory|npm run|npx vitest) /.test(text) && !/[[<…]/.test(text))
    .flatMap(commandsIn);
}

/** Without the variables that are set before it. */
export function wordsOf(command: string): string[] {
  const { words = [] } = splitShellWords(command) ?? {};
  return words.slice(words.findIndex((word) => !/^\w+=/.test(word)));
}

/** Parses with the real command line, and runs nothing. A mention may leave out what its command requires. */
function parserProblem(args: string[], isMention: boolean): string | undefined {
  const program = createProgram();
  const disarm = (command: typeof program): void => {
    command.configureOutput({ writeOut() {}, writeErr() {} });
    if (command.commands.length === 0) command.action(() => {});
    command.commands.forEach(disarm);
  };
  disarm(program);
  try {
    program.parse(args, { from: 'user' });
    return undefined;
  } catch (error) {
    const { exitCode, code, message } = error as { exitCode: number; code: string; message: string };
    return exitCode === 0 || (isMention && /^commander\.(missing|help)/.test(code)) ? undefined : message;
  }
}

/** What is wrong with a command that can be told without running it. */
export function problemOf(command: string, { isMention = false } = {}): string | undefined {
  const [program, ...args] = wordsOf(command);
  if (program === 'rangefactory') return parserProblem(args, isMention);
  const { scripts } = JSON.parse(readFileSync('package.json', 'utf8'));
  if (program === 'npm' && args[0] === 'run' && !Object.hasOwn(scripts, args[1] ?? ''))
    return 'there is no such script';
  const paths = [program ?? '', ...args].filter((word) => /^(scripts|test|bench|examples|\.ci)\//.test(word));
  const absent = paths.find((path) => !existsSync(path) && !existsSync(`${path}.test.ts`));
  return absent && `there is no ${absent}`;
}

/** As GitHub makes them. */
function anchorsOf(markdown: string): string[] {
  return [...proseOf(markdown).matchAll(/^#+ (.*)$/gm)].map(([, title = '']) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

/** Those within the project. */
export function linksOf(markdown: string): string[] {
  const targets = [
    ...proseOf(markdown)
      .replace(/`[^`]*`/g, 'code')
      .matchAll(/\]\(([^)\s]+)\)/g),
  ];
  return targets.map(([, target = '']) => target).filter((target) => !/^https?:/.test(target));
}

export function brokenLinksOf(page: string, markdown: string): string[] {
  return linksOf(markdown).filter((target) => {
    const [path, anchor] = target.split('#');
    const file = path ? join(dirname(page), path) : page;
    if (!existsSync(file)) return true;
    return anchor !== undefined && !anchorsOf(readFileSync(file, 'utf8')).includes(anchor);
  });
}
