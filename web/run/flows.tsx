import { type ReactNode, useContext } from 'react';
import type { Remark } from '../../src/app/views/event-wording.js';
import { Tag } from '../parts/badges.js';
import { whole } from '../parts/figures.js';
import { Marked, Sought } from './long-text.js';

const SHOWN = 6;
const MOST = 200;

export function RemarkTag({ remark: { tone, text } }: { remark: Remark }): ReactNode {
  return (
    <Tag tone={tone}>
      <Marked text={text} />
    </Tag>
  );
}

const tagOf = (flow: Remark): ReactNode => <RemarkTag key={flow.text} remark={flow} />;

/** Where some are folded away, those that are sought come first. */
export function Flows({ flows }: { flows: Remark[] }): ReactNode {
  const sought = useContext(Sought);
  const sorted =
    sought && flows.length > SHOWN
      ? flows.toSorted((a, b) => Number(sought.test(b.text)) - Number(sought.test(a.text)))
      : flows;
  const rest = sorted.slice(SHOWN);
  const denied = rest.filter(({ tone }) => tone === 'bad').length;
  return (
    <div className="flows">
      {sorted.slice(0, SHOWN).map(tagOf)}
      {rest.length > 0 && (
        <details>
          <summary>
            {whole(rest.length)} more{denied > 0 && `, ${whole(denied)} of them denied`}
          </summary>
          {rest.slice(0, MOST).map(tagOf)}
          {rest.length > MOST && `and ${whole(rest.length - MOST)} others`}
        </details>
      )}
    </div>
  );
}
