import { report } from '../../app/report.js';
import type { Session } from '../../app/session.js';
import { InputError } from '../../domain/errors.js';
import type { Profile } from '../../exchange/logs/corpus.js';
import type { ReportFormat } from '../../report/render-report.js';
import type { RunChoice } from '../../report/run-choice.js';
import { counted, printableJson } from '../../text/printable.js';
import type { GlobalOptions } from '../options.js';
import { print, SHARING_WARNING } from '../output.js';
import { saveTables, type TableOptions } from '../save-tables.js';

interface Options extends GlobalOptions, TableOptions, RunChoice {
  name?: Record<string, string>;
  format: ReportFormat | 'json';
  seed: number;
  html?: string;
  profile?: Profile;
}

export async function run(session: Session, options: Options): Promise<void> {
  const { json, experiment, model, level, template, name: names, format, seed, html, profile = 'metrics' } = options;
  if (options.profile !== undefined && html === undefined) throw new InputError('--profile needs --html FILE');
  const { data, choice, render, sections } = await report(session, { experiment, model, level, template, names, seed });
  if (html === undefined) {
    const text = json || format === 'json' ? printableJson(data) : render({ format });
    process.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
    return saveTables(session, options, 'report', sections);
  }
  const { writeHtmlReport } = await import('../../app/html-report.js');
  const { path, runs, transcripts } = await writeHtmlReport(session, { ...choice, out: html, profile, seed });
  print(options, { ...data, html: path, profile, transcripts }, () => [
    `Wrote ${counted(runs, 'run')} to ${html}, with ${counted(transcripts, 'transcript')} (profile ${profile}).`,
  ]);
  if (transcripts > 0) session.note(SHARING_WARNING);
  await saveTables(session, options, 'report', sections);
}
