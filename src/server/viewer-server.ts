import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { Evaluations } from '../app/served-evaluations.js';
import type { Session } from '../app/session.js';
import { InputError, messageOf } from '../domain/errors.js';
import { codeOf } from '../workspace/atomic-file.js';
import { runIndexOf } from '../workspace/index/run-index.js';
import { newToken } from './loopback-guard.js';
import { viewerApp } from './viewer-app.js';

const LAST_REPLIES_MS = 300;
const RECHECK_MS = { least: 2000, most: 60_000 };
/** A look at every record blocks the server, so it rests for this many times as long as the last one took. */
const REST_PER_RECHECK = 200;

export interface ViewerOptions {
  /** 0 takes any free one. */
  port: number;
  evaluations: Evaluations;
  /** Told of a fault in this program, of which the client learns only the message. */
  onFault(error: Error): void;
}

/** Disposing of it stops an evaluation that it started, and waits for the runs to wind down. */
export interface Viewer extends AsyncDisposable {
  /** With the token. */
  url: string;
  token: string;
}

/** The index catches up now, and looks for records edited in place between requests, so that no page waits for either. */
function keepIndexed({ workspace, note }: Session): void {
  const index = runIndexOf(workspace, { isRecheckedByCaller: true });
  index.recheck();
  const recheck = (): void => {
    const startedAt = performance.now();
    try {
      index.recheck();
    } catch (error) {
      note(messageOf(error));
    }
    const restMs = REST_PER_RECHECK * (performance.now() - startedAt);
    setTimeout(recheck, Math.min(Math.max(restMs, RECHECK_MS.least), RECHECK_MS.most)).unref();
  };
  setTimeout(recheck, RECHECK_MS.least).unref();
}

/** Serves the viewer and its API, on loopback alone. */
export async function serveViewer(session: Session, { port, evaluations, onFault }: ViewerOptions): Promise<Viewer> {
  const token = newToken();
  keepIndexed(session);
  const app = viewerApp({ workspace: session.workspace, evaluations, token, onFault });
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    const cause = { EADDRINUSE: 'is in use', EACCES: 'is closed to this user' }[codeOf(error) ?? ''];
    throw cause ? new InputError(`port ${port} ${cause}. Name another, or leave out --port.`) : error;
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    token,
    async [Symbol.asyncDispose]() {
      await evaluations.close();
      const impatience = setTimeout(() => server.closeAllConnections(), LAST_REPLIES_MS);
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(impatience);
    },
  };
}
