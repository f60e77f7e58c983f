import { Component, type ReactNode, use, useEffect, useState } from 'react';
import { IsOffline } from '../data/connection.js';
import { link } from '../data/location.js';
import { Failure } from './notices.js';

const THEMES = ['system', 'light', 'dark'];
const THEME_KEY = 'rangefactory-theme';

function storedTheme(chosen?: string): string {
  try {
    if (chosen) localStorage.setItem(THEME_KEY, chosen);
    return localStorage.getItem(THEME_KEY) ?? 'system';
  } catch {
    return chosen ?? 'system';
  }
}

function ThemeChoice(): ReactNode {
  const [theme, setTheme] = useState(() => storedTheme());
  useEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  return (
    <select className="quiet" aria-label="Theme" value={theme} onChange={(e) => setTheme(storedTheme(e.target.value))}>
      {THEMES.map((name) => (
        <option key={name} value={name}>
          {name === 'system' ? '◐ auto' : `${name === 'light' ? '○' : '●'} ${name}`}
        </option>
      ))}
    </select>
  );
}

/** A damaged record costs one view, and not the whole page. */
class Fence extends Component<{ children: ReactNode }, { failure?: string }> {
  override state: { failure?: string } = {};

  static getDerivedStateFromError(error: unknown): { failure: string } {
    return { failure: `This view could not be drawn. ${String(error)}` };
  }

  override render(): ReactNode {
    return this.state.failure ? <Failure message={this.state.failure} /> : this.props.children;
  }
}

interface ShellProps {
  /** Titles, by path. */
  tabs: Record<string, string>;
  current: string;
  /** Names the view. A new one starts afresh, at the top. */
  view: string;
  status: ReactNode;
  children: ReactNode;
}

export function Shell({ tabs, current, view, status, children }: ShellProps): ReactNode {
  useEffect(() => {
    document.title = `${view.split('/')[1] ?? tabs[current] ?? 'Not found'} · RangeFactory`;
  }, [view, tabs, current]);
  return (
    <>
      <header className="top">
        <a className="brand" href={link('')} aria-label="RangeFactory">
          <svg viewBox="0 0 16 16" width="16" height="16" aria-hidden="true">
            <path d="M1 10h4v5H1zM6 6h4v9H6zM11 1h4v14h-4z" />
          </svg>
          <span>RangeFactory</span>
        </a>
        <nav>
          {Object.entries(tabs).map(([path, title]) => (
            <a key={path} href={link(path)} aria-current={path === current ? 'page' : undefined}>
              {title}
            </a>
          ))}
        </nav>
        <div className="top-status">{status}</div>
        <ThemeChoice />
      </header>
      {use(IsOffline) && (
        <p className="offline" role="status">
          This page is not connected to the server. It may be out of date, and the state of any job is unknown. If you
          stopped the server, run <code>rangefactory view</code> and open its new address.
        </p>
      )}
      <main key={view}>
        <Fence>{children}</Fence>
      </main>
    </>
  );
}
