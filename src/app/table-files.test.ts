import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { writeTableFiles } from './table-files.js';

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'tables-'));
  return () => rmSync(folder, { recursive: true });
});

const section = (title: string, rows = [['x']]) => ({ title, table: { columns: [{ title: 'A' }], rows }, notes: [] });
const listed = (extension: string) => readdirSync(folder).filter((name) => name.endsWith(extension));

test('each table with rows gets three files, under a name that stays in the folder', async () => {
  const sections = [section('../By atom'), section('By atom'), section('模型'), section('Empty', [])];
  expect(await writeTableFiles(folder, 'study audit', sections)).toHaveLength(9);
  expect(listed('.tex')).toEqual(['study-audit-by-atom-2.tex', 'study-audit-by-atom.tex', 'study-audit.tex']);
  expect(readFileSync(join(folder, 'study-audit-by-atom.csv'), 'utf8')).toBe('A\nx\n');
  expect(readFileSync(join(folder, 'study-audit-by-atom.tex'), 'utf8')).toContain('\\label{tab:study-audit-by-atom}');
});

test("a command replaces its own earlier tables, and leaves another command's", async () => {
  await writeTableFiles(folder, 'report', [section('Old'), section('Kept')]);
  await writeTableFiles(folder, 'diagnose', [section('Old')]);
  await writeTableFiles(folder, 'report', [section('Kept', [['y']])]);
  expect(listed('.csv')).toEqual(['diagnose-old.csv', 'report-kept.csv']);
  expect(readFileSync(join(folder, 'report-kept.csv'), 'utf8')).toBe('A\ny\n');
});

test.each(['report-slips.tex', 'report.tables.json'])("a user's own %s is never overwritten", async (name) => {
  writeFileSync(join(folder, name), 'mine');
  await expect(writeTableFiles(folder, 'report', [section('Slips')])).rejects.toThrow(/already exists/);
  expect(readdirSync(folder)).toEqual([name]);
});

test('a file in place of the folder is named in the error', async () => {
  writeFileSync(join(folder, 'file'), '');
  await expect(writeTableFiles(join(folder, 'file'), 'report', [section('A')])).rejects.toThrow(/cannot be written/);
});
