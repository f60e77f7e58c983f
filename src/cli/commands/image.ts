import {
  addImage,
  type BuildRequest,
  buildImages,
  listImages,
  pruneImages,
  pullImages,
  sizeText,
} from '../../app/images.js';
import type { Session } from '../../app/session.js';
import type { CachedImage } from '../../images/inventory.js';
import type { PruneOptions } from '../../images/prune.js';
import type { PullOptions } from '../../images/pull.js';
import { counted, printable, printableLines } from '../../text/printable.js';
import { columns, terminalTable } from '../../text/table.js';
import { advice } from '../advice.js';
import { drainable, interruptible } from '../interruption.js';
import type { GlobalOptions } from '../options.js';
import { print } from '../output.js';

/** A row for each image, ending in a column of the caller's. Empty without images. */
function imagesText<T extends CachedImage>(images: readonly T[], title: string, cell: (image: T) => string): string {
  if (images.length === 0) return '';
  return terminalTable({
    columns: [...columns('Image', 'Digest'), { title: 'Stored', align: 'right' }, { title }],
    rows: images.map((image) => [
      image.names.join(', ') || '(no name)',
      image.digest.slice(0, 12),
      sizeText(image.bytes),
      cell(image),
    ]),
  });
}

export async function add(session: Session, options: GlobalOptions & { name: string }, archive: string): Promise<void> {
  const added = await addImage(session, archive, options.name);
  print(options, added, () => [`${printable(added.name)} is ${added.digest}`]);
}

export async function build(
  session: Session,
  options: GlobalOptions & Pick<BuildRequest, 'packages' | 'update'>,
  name?: string,
): Promise<void> {
  const images = await buildImages(session, { ...options, name, signal: interruptible() });
  print(options, { images }, () => [
    terminalTable({
      columns: columns('Image', 'Digest', 'From'),
      rows: images.map((image) => [image.name, image.digest.slice(0, 12), image.built ? 'packages' : 'cache']),
    }),
  ]);
}

export async function list(session: Session, options: GlobalOptions): Promise<void> {
  const { images: cached, missing } = await listImages(session);
  print(options, { images: cached, missing }, () => [
    imagesText(cached, 'Needed by', ({ running, neededBy }) =>
      [...(running ? ['a running command'] : []), ...neededBy].join(', '),
    ) || 'The cache is empty.',
    missing.length > 0 &&
      printableLines(
        [advice(options, 'The workspace names these too. "rangefactory image pull" fetches them:'), ...missing].join(
          '\n',
        ),
        '    ',
      ),
  ]);
}

export async function prune(session: Session, options: GlobalOptions & Omit<PruneOptions, 'here'>): Promise<void> {
  const { removed, kept } = await pruneImages(session, options);
  const affected = [...new Set(removed.flatMap(({ neededBy }) => neededBy))];
  const verb = options.dryRun ? 'would be removed' : 'removed';
  const warning = `Ranges of these workspaces ${options.dryRun ? 'would' : 'will'} not deploy until "rangefactory image pull" or "image add" is run there:`;
  print(options, { removed, kept, affected }, () => [
    imagesText([...removed, ...kept], 'Outcome', (image) => ('reason' in image ? `kept: ${image.reason}` : verb)),
    affected.length > 0 && printableLines([warning, ...affected].join('\n'), '    '),
    `${counted(removed.length, 'image')} ${verb}, ${kept.length} kept.`,
  ]);
}

export async function pull(
  session: Session,
  options: GlobalOptions & PullOptions & { env?: string[]; jobs: number },
  names: string[],
): Promise<void> {
  const request = { ...options, names, environments: options.env ?? [], ...drainable() };
  const { results, problems } = await pullImages(session, request);
  const pulled = results.filter((result) => 'digest' in result);
  const failures = results.flatMap((result) =>
    'failure' in result ? { name: result.name, reason: result.failure } : [],
  );
  print(options, { images: pulled, failures, problems }, () => [
    pulled.length > 0 &&
      terminalTable({
        columns: columns('Image', 'Digest', 'From'),
        rows: pulled.map(({ name, digest, source }) => [name, digest.slice(0, 12), source]),
      }),
    [...problems, ...failures.map(({ name, reason }) => `${name} could not be fetched:\n${reason}`)]
      .map((text) => printableLines(text, '    '))
      .join('\n'),
    `The cache has ${pulled.length} of ${counted(results.length, 'image')}.`,
  ]);
  if (problems.length > 0) process.exitCode = 2;
  else if (failures.length > 0) process.exitCode = 1;
}
