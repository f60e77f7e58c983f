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
  figures?: string;
  profile?: Profile;
}

export async function run(session: Session, options: Options): Promise<void> {
  const { json, experiment, model, level, template, name: names, format, seed, html, profile = 'metrics' } = options;
  if (options.profile !== undefined && html === undefined) throw new InputError('--profile needs --html FILE');
  if (options.figures === '') throw new InputError('--figures needs the name of a folder');
  const request = { experiment, model, level, template, names, seed };
  const { data, choice, render, sections, writeFigures } = await report(session, request);
  if (html === undefined) {
    const text = json || format === 'json' ? printableJson(data) : render({ format });
    process.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
  } else {
    const { writeHtmlReport } = await import('../../app/html-report.js');
    const { path, runs, transcripts } = await writeHtmlReport(session, { ...choice, out: html, profile, seed });
    print(options, { ...data, html: path, profile, transcripts }, () => [
      `Wrote ${counted(runs, 'run')} to ${html}, with ${counted(transcripts, 'transcript')} (profile ${profile}).`,
    ]);
    if (transcripts > 0) session.note(SHARING_WARNING);
  }
  await saveTables(session, options, 'report', sections);
  if (options.figures === undefined) return;
  const floats = (await writeFigures({ folder: options.figures })).filter((path) => path.endsWith('.tex'));
  session.note(
    floats.length > 0
      ? `Wrote ${counted(floats.length, 'figure')} to ${options.figures}, each as SVG with a LaTeX float.`
      : 'Wrote no figure, since no run is scored.',
  );
}
