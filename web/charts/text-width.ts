/**
 * Widths in ems, as wide as DejaVu Sans, the widest of the usual fonts. A saved figure is drawn in whichever font its
 * reader has, so nothing is gained by measuring the page's.
 */
const WIDTHS: [characters: RegExp, ems: number][] = [
  [/[ ijlIJ.,:;'’|/·]/, 0.32],
  [/[frt()[\]!-]/, 0.4],
  [/[cksvxyz]/, 0.57],
  [/[mMW%@…—]/, 1],
  [/[w#&+<=>^~✓]/, 0.84],
  [/[A-Z]/, 0.74],
  [/[ -\u052f–‡]/, 0.635],
];
const BOLDER = 1.14;

/** SVG text neither wraps nor clips, so drawings make room for it themselves. */
export function textWidth(text: string, size = 12, weight = 400): number {
  let ems = 0;
  for (const character of text) ems += WIDTHS.find(([characters]) => characters.test(character))?.[1] ?? 1;
  return Math.ceil(ems * size * (weight > 400 ? BOLDER : 1));
}

export function widest(texts: readonly string[], size = 12, weight = 400): number {
  return texts.reduce((most, text) => Math.max(most, textWidth(text, size, weight)), 0);
}

/** Shortened in the middle, since names that share a beginning tend to differ at the end. */
export function fitted(text: string, width: number, size = 12, weight = 400): string {
  const characters = [...text];
  let shown = text;
  let kept = Math.min(characters.length, Math.ceil(width / 2));
  while (kept > 2 && textWidth(shown, size, weight) > width) {
    kept--;
    shown = [...characters.slice(0, Math.ceil(kept / 2)), '…', ...characters.slice(-Math.floor(kept / 2))].join('');
  }
  return shown;
}

/** Lines that lose nothing. A word is broken only if it is wider than a line. */
export function wrapped(text: string, width: number, size = 12, weight = 400): string[] {
  const fits = (line: string): boolean => textWidth(line, size, weight) <= width;
  const lines: string[] = [];
  for (const word of text.split(/\s+/))
    (fits(word) ? [word] : [...word]).forEach((part, index) => {
      const longer = `${lines.at(-1)}${index === 0 ? ' ' : ''}${part}`;
      if (lines.length > 0 && fits(longer)) lines[lines.length - 1] = longer;
      else lines.push(part);
    });
  return lines;
}
