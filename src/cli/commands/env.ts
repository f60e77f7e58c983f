import {
  checkEnvironments,
  exposureText,
  findingText,
  importEnvironments,
  newEnvironment,
  STEPS,
} from '../../app/environments.js';
import type { Session } from '../../app/session.js';
import type { Finding } from '../../environments/compose/findings.js';
import type { ImportOptions, ImportOutcome } from '../../environments/import/import.js';
import { counted, printable, printableLines } from '../../text/printable.js';
import { columns, terminalTable } from '../../text/table.js';
import { advice } from '../advice.js';
import type { GlobalOptions } from '../options.js';
import { print } from '../output.js';
import { type JobOptions, jobsGiven } from '../requests.js';

const located = ({ key, reason, position }: Finding): object => ({ key, reason, ...position });

function outcomeData({ path, name, survey, leftOut, builds = [] }: ImportOutcome): Record<string, unknown> {
  return {
    path,
    name,
    leftOut,
    service: survey?.service,
    services: (survey?.project.services ?? []).map((service) => ({
      name: service.name,
      image: service.image,
      ports: service.ports.map(({ port, transport }) => `${port}/${transport}`),
      entrypoint: service.entrypoint,
      command: service.command,
      environment: service.environment,
      dependsOn: service.dependsOn,
    })),
    refusals: survey?.project.refusals.map(located) ?? [],
    missingFiles: survey?.project.missingFiles.map(located) ?? [],
    notes: survey?.notes.map(located) ?? [],
    builds,
  };
}

/** What became of each folder. A tree repeats the same notes hundreds of times, so each is said once, with its keys. */
export function importText(
  outcomes: readonly ImportOutcome[],
  isDryRun: boolean,
  options: Partial<GlobalOptions> = {},
): string[] {
  const lines = outcomes.map(({ folder, name, survey, leftOut, builds = [] }) => {
    const head = leftOut
      ? `${folder} is left out:${leftOut.reason.includes('\n') ? '\n' : ' '}${leftOut.reason}`
      : `${folder} ${isDryRun ? 'would become' : 'is now'} ${name}, at ${survey?.service && exposureText(survey.service)}`;
    return printableLines([head, ...builds.map((command) => `Build an image with: ${command}`)].join('\n'), '    ');
  });
  const added = outcomes.filter(({ name }) => name).length;
  const total = `${counted(added, 'environment')} ${isDryRun ? 'would be imported' : 'imported'}, ${outcomes.length - added} left out.`;
  const next = advice(
    options,
    'Next: look over environment.yaml, then run "rangefactory image pull" and "rangefactory env check".',
  );
  return [notesText(outcomes), lines.join('\n'), added > 0 && !isDryRun ? `${total} ${next}` : total];
}

function notesText(outcomes: readonly ImportOutcome[]): string {
  const [first, second] = outcomes;
  if (!second)
    return (first?.survey?.notes ?? []).map((note) => printableLines(`Note: ${findingText(note)}`)).join('\n');
  const byNote = new Map<string, Set<string>>();
  for (const { name, survey } of outcomes) {
    if (!name) continue;
    for (const { key, reason } of survey?.notes ?? []) {
      const text = `${key.replace(/^services\.[^.]+\./, 'services.*.')}: ${reason}`;
      byNote.set(text, (byNote.get(text) ?? new Set<string>()).add(name));
    }
  }
  const where = (names: Set<string>): string => (names.size > 3 ? `${names.size} environments` : [...names].join(', '));
  return [...byNote].map(([text, names]) => printableLines(`Note: ${text} (${where(names)})`)).join('\n');
}

export async function bring(
  session: Session,
  options: GlobalOptions & Omit<ImportOptions, 'workspace' | 'variables'> & { var?: Record<string, string> },
  folder: string,
): Promise<void> {
  const { root, var: variables, service, all, dryRun } = options;
  const outcomes = await importEnvironments(session, { folder, root, variables, service, all, dryRun });
  const environments = outcomes.map(outcomeData);
  // The lists at the top cover every folder, so a tree's items say whose they are.
  const across = (key: string): object[] =>
    environments.flatMap(({ path, [key]: items }) =>
      (items as object[]).map((item) => (path === '.' ? item : { ...item, path })),
    );
  const data = {
    imported: outcomes.flatMap(({ name }) => name ?? []),
    leftOut: outcomes.flatMap(({ path, leftOut }) => (leftOut ? { path, ...leftOut } : [])),
    services: across('services'),
    refusals: across('refusals'),
    notes: across('notes'),
    environments,
  };
  print(options, data, () => importText(outcomes, options.dryRun === true, options));
}

export async function create(session: Session, options: GlobalOptions, name: string): Promise<void> {
  const folder = await newEnvironment(session, name);
  print(options, { name, folder }, () => [
    `Wrote ${printable(folder)}. It works as it is: edit it into your own.`,
    advice(options, `Next: rangefactory atomize ${name}`),
  ]);
}

export async function check(session: Session, options: JobOptions, names: string[]): Promise<void> {
  const environments = await checkEnvironments(session, names, jobsGiven(options));
  const passed = environments.filter(({ ok }) => ok).length;
  const ok = passed === environments.length;
  print(options, { ok, environments }, () => [
    environments.length > 0 &&
      terminalTable({
        columns: columns('Environment', ...STEPS.map((step) => step.charAt(0).toUpperCase() + step.slice(1))),
        rows: environments.map(({ name, checks }) => [name, ...checks.map(({ status }) => status)]),
      }),
    environments
      .flatMap(({ name, checks }) => checks.flatMap(({ detail }) => (detail ? `${name}: ${detail}` : [])))
      .map((failure) => printableLines(failure, '    '))
      .join('\n'),
    `${passed} of ${counted(environments.length, 'environment')} passed.`,
  ]);
  const isBadInput = environments.some(({ checks }) => checks[0]?.status === 'fail');
  if (!ok) process.exitCode = isBadInput ? 2 : 1;
}
