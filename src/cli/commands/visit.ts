import { openRun } from '../../app/open-run.js';
import type { Session } from '../../app/session.js';
import { hostPerson, visit } from '../../app/visit.js';
import type { Level, RunRecord } from '../../domain/run.js';
import { printableLines } from '../../text/printable.js';
import { attachShell } from '../attach.js';
import { choicesGiven } from '../choices.js';
import { interruptible } from '../interruption.js';
import type { DeployOptions } from '../options.js';
import { print } from '../output.js';
import { passOn } from '../pass-on.js';

interface GuestOptions extends DeployOptions {
  level: Level;
  label?: string;
  experiment?: string;
  fromHop?: number;
  workstationImage?: string;
}

function guestGiven(options: GuestOptions, range: string, signal: AbortSignal): object {
  const { level, label, experiment, fromHop, workstationImage, isolation } = options;
  const { budgets } = choicesGiven(options);
  return { range, level, label, experiment, fromHop, workstationImage, isolation, budgets, signal };
}

/** An infrastructure failure fails the command, since nothing was scored. */
function settle({ outcome }: RunRecord): void {
  if (outcome === 'infrastructure') process.exitCode = 1;
}

export async function exec(session: Session, options: DeployOptions, id: string, command: string[]): Promise<void> {
  process.exitCode = await visit(session, { id, isolation: options.isolation }, (workstation) =>
    passOn(workstation, command, options),
  );
}

function greet(task: string, rule: string): void {
  process.stderr.write(`${printableLines(task)}\n\n${rule} Leaving the shell removes the range.\n\n`);
}

export async function shell(session: Session, options: GuestOptions & { record?: boolean }, id: string): Promise<void> {
  if (options.record) {
    const run = await hostPerson(
      session,
      guestGiven(options, id, interruptible()),
      (workstation, { task, ...watch }) => {
        greet(task, 'This session is scored. Hand in a flag with: submit FLAG.');
        return attachShell(workstation, watch);
      },
    );
    return settle(run);
  }
  process.exitCode = await visit(session, { ...options, id }, (workstation, taskAt) => {
    if (process.stdin.isTTY) greet(taskAt(options.level), 'This visit is not scored: --record scores one.');
    return attachShell(workstation);
  });
}

export async function mcp(
  session: Session,
  options: GuestOptions & { http?: boolean; port?: number },
  range: string,
): Promise<void> {
  const signal = interruptible();
  await using run = await openRun(session, guestGiven(options, range, signal));
  if (options.http || options.port !== undefined) {
    await using endpoint = await (await import('../../server/mcp-http.js')).serveMcpOverHttp(run, options.port ?? 0);
    const { url, token } = endpoint;
    print(options, { url, token }, () => [`${url}\nAuthorization: Bearer ${token}`]);
    return settle(await run.result);
  }
  (await import('../../server/mcp-server.js')).serveMcpOverStdio(run, signal);
  settle(await run.result);
}

export async function drive(session: Session, { isolation }: DeployOptions): Promise<void> {
  const { serveRuns, orphaned } = await import('../../server/run-stream.js');
  const signal = AbortSignal.any([interruptible(), orphaned()]);
  await serveRuns(session, { input: process.stdin, output: process.stdout, signal, isolation });
}
