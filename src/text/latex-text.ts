import { printable } from './printable.js';

const COMMANDS: Record<string, string> = {
  '\\': '\\textbackslash{}',
  '~': '\\textasciitilde{}',
  '^': '\\textasciicircum{}',
  '<': '\\textless{}',
  '>': '\\textgreater{}',
  '|': '\\textbar{}',
  '`': '\\textasciigrave{}',
  // The default font has no straight double quote, and some languages make the character a command.
  '"': '\\texttt{\\char34}',
  // After the end of a row, these would be read as its arguments.
  '[': '{[}',
  ']': '{]}',
  '*': '{*}',
  '–': '\\textendash{}',
  '—': '\\textemdash{}',
  '·': '$\\cdot$',
  '×': '$\\times$',
  '±': '$\\pm$',
  '≤': '$\\leq$',
  '≥': '$\\geq$',
  '→': '$\\rightarrow$',
  '†': '$\\dagger$',
  '‡': '$\\ddagger$',
  '✓': '$\\surd$',
  '’': '\\textquoteright{}',
  '“': '\\textquotedblleft{}',
  '”': '\\textquotedblright{}',
  '…': '\\dots{}',
  ß: '\\ss{}',
  ø: '\\o{}',
};

const ACCENTS: Record<string, string> = {
  '\u0300': '`',
  '\u0301': "'",
  '\u0302': '^',
  '\u0303': '~',
  '\u0308': '"',
  '\u030a': 'r',
  '\u030c': 'v',
  '\u0327': 'c',
};

// Reserved characters, then the first of a pair that fonts join into one sign, then all beyond ASCII.
const SPECIAL = /[\\~^<>|`"[\]*#$%&_{}]|([-',])(?=\1)|[^ -~]/gu;

function beyondAscii(character: string): string {
  const [letter = '', mark = '', ...more] = character.normalize('NFD');
  const accent = ACCENTS[mark];
  if (accent && more.length === 0 && /[a-z]/i.test(letter)) return `\\${accent}{${letter}}`;
  const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
  // pdfLaTeX stops at a character that it has no font for. XeLaTeX and LuaLaTeX, which define \Umathchar, do not.
  return `{\\ifdefined\\Umathchar{}${character}\\else[U+${code}]\\fi}`;
}

/** Text that LaTeX shows as it is, in a cell, a caption or a paragraph, under any engine and with no package. */
export function latexText(text: string): string {
  return printable(text).replace(SPECIAL, (character, doubled?: string) => {
    if (doubled) return `${character}{}`;
    return COMMANDS[character] ?? (character <= '~' ? `\\${character}` : beyondAscii(character));
  });
}
