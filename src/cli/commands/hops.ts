import { hops } from '../../app/hops.js';
import type { Session } from '../../app/session.js';
import type { HopFormat } from '../../report/hop-sections.js';
import { printableJson } from '../../text/printable.js';
import type { GlobalOptions } from '../options.js';
import { saveTables, type TableOptions } from '../save-tables.js';

interface Options extends GlobalOptions, TableOptions {
  experiment?: string[];
  model?: string[];
  level?: string[];
  format: HopFormat;
}

export async function run(session: Session, options: Options): Promise<void> {
  const { json, experiment, model: models, level: levels, format } = options;
  const { cohorts, render, sections } = hops(session, { experiment, models, levels });
  process.stdout.write(json ? `${printableJson({ cohorts })}\n` : render({ format }));
  await saveTables(session, options, 'hops', sections);
}
