import { type ReactNode, use } from 'react';
import { IsOffline } from '../data/connection.js';
import type { CommandView } from '../data/shapes.js';

export function Holdups({ holdups }: Pick<CommandView, 'holdups'>): ReactNode {
  if (use(IsOffline)) return null;
  return holdups.map(({ model, kind, cause }) => (
    <p key={model} className={`notice ${kind === 'halted' ? 'bad' : 'warn'}`}>
      {kind === 'halted' ? 'Its runs stay pending. ' : 'Waiting for '}
      {cause}
    </p>
  ));
}
