import type { ReactNode } from 'react';
import type { Damage } from '../data/shapes.js';
import { useResource } from '../data/use-resource.js';
import { LeftOut } from '../parts/notices.js';

/** Stands above every view that lists, counts or scores runs. A failure to ask is left for the view itself to show. */
export function DamagedRuns({ revision }: { revision: number }): ReactNode {
  const { data } = useResource<Damage>('damage', revision);
  return data && <LeftOut {...data} />;
}
