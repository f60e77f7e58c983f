import type { PanelName } from '../data/shapes.js';
import { withoutProvider } from '../parts/badges.js';

export function panelTitle({ name, judges, blind, isRecorded }: PanelName): string {
  const listed = judges.map(withoutProvider).join(', ');
  return `${name ? `${name} (${listed})` : listed}${blind ? ', blind' : ''}${isRecorded ? '' : ', no recorded panel'}`;
}

export const UNRECORDED_PANEL =
  'Nothing records that these judges were asked together, so they may be of several panels. Run diagnose again with the panel that you mean: stored answers are not paid for twice.';
