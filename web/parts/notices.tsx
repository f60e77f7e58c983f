import type { ReactNode } from 'react';
import { link } from '../data/location.js';
import type { Resource } from '../data/resource.js';
import { counted, whole } from './figures.js';

export function Failure({ message }: { message: string }): ReactNode {
  return (
    <p className="notice bad" role="alert">
      {message}
    </p>
  );
}

/** Names the records of runs that cannot be read. `total` may be more than are named. */
export function LeftOut({ files, total }: { files: { file: string; reason?: string }[]; total: number }): ReactNode {
  if (total === 0) return null;
  return (
    <div className="notice bad left-out" role="alert">
      <b>
        {counted(total, 'run')} {total === 1 ? 'is' : 'are'} in no list, count or score.
      </b>{' '}
      {total === 1 ? 'Its record' : 'Their records'} cannot be read.
      <ul>
        {files.map(({ file, reason }) => (
          <li key={file}>
            <code>{file}</code> <span className="muted">{reason}</span>
          </li>
        ))}
        {total > files.length && <li>and {whole(total - files.length)} more</li>}
      </ul>
    </div>
  );
}

const MOST_NAMED = 5;

export function damagedJudgmentsText(files: readonly string[]): string {
  const more = files.length > MOST_NAMED ? `, and ${whole(files.length - MOST_NAMED)} more` : '';
  return `Judges’ votes or answers may be missing. This cannot be read: ${files.slice(0, MOST_NAMED).join(', ')}${more}.`;
}

export function DamagedJudgments({ files }: { files: readonly string[] }): ReactNode {
  return files.length > 0 && <Failure message={damagedJudgmentsText(files)} />;
}

/** Says what is missing, and the command that makes it. */
export function Empty({ children, command }: { children: ReactNode; command?: string | undefined }): ReactNode {
  return (
    <div className="empty">
      <p>{children}</p>
      {command && <code>rangefactory {command}</code>}
    </div>
  );
}

/** What to do about an empty page depends on the whole workspace. */
export function AdviceLink(): ReactNode {
  return (
    <>
      <a href={link('')}>The overview</a> has the next step.
    </>
  );
}

export function Loaded<Data>({
  from,
  children,
}: {
  from: Resource<Data>;
  children: (data: Data) => ReactNode;
}): ReactNode {
  const { data, error, isStale } = from;
  return (
    <div className="loaded" aria-busy={isStale === true}>
      {error !== undefined && <Failure message={error} />}
      {data !== undefined ? children(data) : error === undefined && <p className="loading">Loading…</p>}
    </div>
  );
}
