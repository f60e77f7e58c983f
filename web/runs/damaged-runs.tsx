import type { ReactNode } from 'react';
import type { Damage } from '../data/shapes.js';
import { useResource } from '../data/use-resource.js';
import { DamagedJudgments, LeftOut } from '../parts/notices.js';

/** Stands above every view that lists, counts or scores runs. A failure to ask is left for the view itself to show. */
export function DamagedRuns({ revision }: { revision: number }): ReactNode {
  const { data } = useResource<Damage>('damage', revision);
  if (!data) return null;
  return (
    <>
      <LeftOut {...data} />
      <DamagedJudgments files={data.judgments.map(({ file }) => file)} />
    </>
  );
}
