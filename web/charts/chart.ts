import { createContext, type ReactNode } from 'react';

/** All that a figure shows, whether on the page or in a file. */
export interface Chart {
  title: string;
  hint?: string | undefined;
  note?: string | undefined;
  /** Tells its file from others of the same title. The default is the hint. */
  variant?: string | undefined;
  /** In place of the page's conditions, for a chart of other runs. Null drops them and the warnings, for unscored runs. */
  conditions?: string | null | undefined;
  /**
   * Draws at the given width, with no effects. A file holds every outermost `svg`, from top to bottom. For a file
   * `isWhole` is set, and a chart that is paged must draw all its pages.
   */
  children: (width: number, isWhole: boolean) => ReactNode;
}

/** What the page says above its charts, and each file must therefore say itself. */
export interface Scope {
  conditions?: string | undefined;
  filter?: string | undefined;
  warnings?: readonly string[];
}

export const FigureScope = createContext<Scope>({});

/** Whether a drawing goes into a file, where nothing scrolls, and no pointer can reveal a shortened name. */
export const IsInFile = createContext(false);

/** Is told of each chart of a page that is rendered only for its figures. */
export const ChartCollector = createContext<((chart: Chart, scope: Scope) => void) | undefined>(undefined);
