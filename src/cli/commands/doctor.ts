import { doctor } from '../../app/machine.js';
import type { Session } from '../../app/session.js';
import { printableLines } from '../../text/printable.js';
import type { DeployOptions } from '../options.js';
import { print } from '../output.js';

export async function run(session: Session, options: DeployOptions): Promise<void> {
  const result = await doctor(session, options.isolation);
  const lines = result.checks.map(({ name, ok, required, detail, fix }) =>
    printableLines(
      `${ok ? 'ok     ' : required ? 'MISSING' : 'warning'}  ${name}${detail && `: ${detail}`}${fix && `\nFix: ${fix}`}`,
      '         ',
    ),
  );
  const where = result.isolation === 'vm' ? ' in VMs' : '';
  print(options, result, () => [
    lines.join('\n'),
    result.ok ? `This machine can run sealed ranges${where}.` : `This machine cannot run ranges${where} yet.`,
  ]);
  if (!result.ok) process.exitCode = 1;
}
