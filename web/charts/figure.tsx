import { type ReactNode, useContext } from 'react';
import { Card, type CardProps } from '../parts/card.js';
import { useWidth } from '../parts/use-width.js';
import { type Chart, ChartCollector, FigureScope } from './chart.js';
import { figureFile } from './figure-file.js';

interface FigureProps extends Chart, Pick<CardProps, 'actions'> {
  /** Every chart that the actions can bring up and `report --figures` should write. The default is the one shown. */
  variants?: (() => Chart[]) | undefined;
}

function download(name: string, svg: string): void {
  const anchor = document.createElement('a');
  anchor.href = URL.createObjectURL(new Blob([svg], { type: 'image/svg+xml' }));
  anchor.download = `${name}.svg`;
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
}

/** A card with a chart that can be saved. Any that the Results page renders is also written by `report --figures`. */
export function Figure({ actions, variants, ...chart }: FigureProps): ReactNode {
  const { title, hint, note, children } = chart;
  const [ref, width] = useWidth();
  const [scope, collect] = [useContext(FigureScope), useContext(ChartCollector)];
  if (collect) for (const one of variants?.() ?? [chart]) collect(one, scope);
  const save = (): void => {
    const { name, svg } = figureFile(chart, scope);
    download(name, svg);
  };
  return (
    <Card
      title={title}
      hint={hint}
      note={note}
      actions={
        <>
          {actions}
          <button type="button" className="quiet" aria-label={`Save ${title} as SVG`} onClick={save}>
            ↓ SVG
          </button>
        </>
      }
    >
      <div className="drawing" ref={ref}>
        {width > 0 && children(width, false)}
      </div>
    </Card>
  );
}
