import type { Session } from '../../app/session.js';
import { environmentLogs, visitEnvironment } from '../../app/visit-environment.js';
import type { CommandRunner } from '../../domain/process.js';
import { attachShell, relayTo } from '../attach.js';
import type { DeployOptions } from '../options.js';
import { print } from '../output.js';
import { passOn } from '../pass-on.js';

interface LookOptions extends DeployOptions {
  service?: string;
  wait: number;
}

interface EnterOptions extends LookOptions {
  start: boolean;
  user?: string;
}

async function enter(
  session: Session,
  { service, wait, start, user, isolation }: EnterOptions,
  environment: string,
  act: (host: CommandRunner) => Promise<number>,
): Promise<void> {
  process.exitCode = await visitEnvironment(
    session,
    { environment, service, waitSeconds: wait, start, isolation },
    (host) =>
      act({
        exec: (argv, options) => host.exec(argv, { ...options, user }),
        spawn: (argv, options) => host.spawn(argv, { ...options, user }),
      }),
  );
}

export function exec(session: Session, options: EnterOptions, environment: string, command: string[]): Promise<void> {
  return enter(session, options, environment, (host) => passOn(host, command, options));
}

export function shell(session: Session, options: EnterOptions, environment: string): Promise<void> {
  return enter(session, options, environment, (host) => attachShell(host));
}

export async function logs(session: Session, options: LookOptions, environment: string): Promise<void> {
  const { service, wait: waitSeconds, isolation } = options;
  const { problem, services } = await environmentLogs(session, { environment, service, waitSeconds, isolation });
  if (options.json) return print(options, { ready: !problem, problem, services }, () => []);
  const output = relayTo(process.stdout);
  for (const { name, exitCode, log } of services) {
    const heading = `== ${name}${exitCode === null ? '' : `, exited with status ${exitCode}`} ==`;
    output.write(Buffer.from(`${heading}\n${log}${log === '' || log.endsWith('\n') ? '' : '\n'}`));
  }
  output.end();
}
