import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { runsOnChains } from '../../test/support/run-records.js';
import { latexText } from '../text/latex-text.js';
import { buildReport } from './build-report.js';
import { renderReport } from './render-report.js';
import { columns } from './section.js';
import { csvSection, latexSections } from './section-formats.js';

const sectionOf = (names: string[], figures: string[], rows: string[][], more = {}) => ({
  title: 'Scores',
  table: { columns: columns(names, figures), rows },
  notes: [],
  ...more,
});

describe('a table as CSV', () => {
  test('has numbers, with units in the titles, and names on every row', () => {
    const rows = [
      ['a', 'L0', '1,200', '75.0%', '-3.0 to +4.5', '$0.25', '2/3'],
      ['', '', '7', '–', '–', '$1,000', '0/3'],
    ];
    const section = sectionOf(['Agent', 'Level'], ['Runs', 'Rate', '95%', 'Cost', 'Flags'], rows, { subtitle: 'own' });
    expect(csvSection(section).split('\n')).toEqual([
      'Agent,Level,Runs,Rate (%),95% (low),95% (high),Cost (USD),Flags,Flags (of),Conditions',
      'a,L0,1200,75,-3,4.5,0.25,2,3,own',
      'a,L0,7,,,,1000,0,3,own',
      '',
    ]);
  });

  test('keeps the words of a mixed column, and a name that looks like a number or a formula as text', () => {
    const rows = [
      ['007', '1.0 to 2.0'],
      ['=1+1', 'too few chains'],
    ];
    expect(csvSection(sectionOf(['Agent'], ['95%'], rows))).toBe("Agent,95%\n007,1.0 to 2.0\n'=1+1,too few chains\n");
  });
});

const HOSTILE = ['\\input{/nowhere} ^^5cend', '[1cm] a & b % c # d $ e', '*f {g}} ~h <i> |j|', 'k--l \'\'m ,,n "o"'];

describe('a table as LaTeX', () => {
  test("spells out users' text", () => {
    expect(latexText('\\x{1}_a&b%--é模')).toBe(
      "\\textbackslash{}x\\{1\\}\\_a\\&b\\%-{}-\\'{e}{\\ifdefined\\Umathchar{}模\\else[U+6A21]\\fi}",
    );
  });

  test('goes on in another float after a page of rows, which names its first row again', () => {
    const rows = Array.from({ length: 41 }, (_, i) => [i === 0 ? 'a' : '', `-${i}`]);
    const text = latexSections([sectionOf(['Agent'], ['Points'], rows)]);
    expect(text).toContain('\\caption{Scores, continued}');
    expect(text).toContain('a & $-$40 \\\\');
  });

  const hasTex = spawnSync('kpsewhich', ['booktabs.sty']).status === 0 && !spawnSync('pdftotext', ['-v']).error;

  function typeset(source: string): string {
    const cwd = mkdtempSync(join(tmpdir(), 'latex-'));
    onTestFinished(() => rmSync(cwd, { recursive: true }));
    writeFileSync(join(cwd, 'a.tex'), source);
    const { status } = spawnSync('pdflatex', ['-halt-on-error', '-no-shell-escape', 'a.tex'], { cwd });
    expect(status, readFileSync(join(cwd, 'a.log'), 'utf8').slice(-1500)).toBe(0);
    return execFileSync('pdftotext', ['-layout', 'a.pdf', '-'], { cwd, encoding: 'utf8' }).replace(/\s/g, '');
  }

  test.skipIf(!hasTex)('is typeset by pdflatex as the text that it was (needs TeX Live and pdftotext)', () => {
    const every = Array.from({ length: 0x250 }, (_, code) => String.fromCodePoint(code)).join('');
    const sections = [
      ...HOSTILE.map((text) => sectionOf([text], ['x'], [[text], [text]], { title: text, notes: [text] })),
      sectionOf(['a'], [], [[`${every}模型😀·×±≤≥→†…–—`]], { title: every }),
      sectionOf(['a'], [], new Array(2500).fill(['row'])),
    ];
    const text = typeset(
      `\\documentclass{article}\\usepackage{booktabs,graphicx}\\begin{document}${latexSections(sections)}\\end{document}`,
    );
    // The default font's tilde, circumflex and apostrophe are typographic ones.
    const plain = text.replaceAll('˜', '~').replaceAll('ˆ', '^').replaceAll('’', "'");
    for (const hostile of HOSTILE) expect(plain.split(hostile.replaceAll(' ', '')), hostile).toHaveLength(6);
    expect(text.match(/row/g)).toHaveLength(2500);
  });

  test.skipIf(!hasTex)('makes a whole report that pdflatex typesets (needs TeX Live and pdftotext)', () => {
    const runs = HOSTILE.flatMap((name, m) =>
      runsOnChains(12, (i) => ({ credited: (i * m) % 4, settings: { model: `x/${name}`, experiment: name } })),
    );
    expect(typeset(renderReport(buildReport(runs), 'latex'))).toMatch(/Leaderboard.*Agentagainstagent.*Methods/);
  });
});
