import { type ReactNode, useLayoutEffect } from 'react';
import { Facts } from '../parts/card.js';

/** By `KeyboardEvent.key`. Keys typed into a field, or with a modifier other than Shift, are left alone. */
export function useKeys(actions: Record<string, () => void>): void {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const isTyping = (event.target as Element).matches('input, select, textarea');
      const action = actions[event.key];
      if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [actions]);
}

const KEYS = {
  'Next, previous turn': ['j', 'k'],
  'First, last turn': ['g', 'G'],
  'Next, previous objective': ['o', 'O'],
  'Next, previous denial': ['d', 'D'],
  'Next, previous finding': ['f', 'F'],
  Search: ['/'],
  'Next, previous match': ['n', 'N'],
  'Follow a live run': ['l'],
};

export function KeyList(): ReactNode {
  const facts = Object.entries(KEYS).map(([what, keys]) => [what, keys.map((key) => <kbd key={key}>{key}</kbd>)]);
  return (
    <div className="entry">
      <Facts facts={Object.fromEntries(facts)} />
    </div>
  );
}
