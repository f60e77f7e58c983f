import { atomize as atomizeIn, validate as validateIn } from '../../app/build.js';
import { funnel, stages } from '../../app/inventory.js';
import type { Session } from '../../app/session.js';
import { InputError } from '../../domain/errors.js';
import { printableLines } from '../../text/printable.js';
import { withBill } from '../billing.js';
import { atomsText, funnelText, rejectionsText } from '../factory-text.js';
import { orAll, type RoleOptions, roleGiven } from '../requests.js';

type Options = RoleOptions & { again?: boolean };

export function atomize(opened: Session, options: Options & { debian?: boolean }, names: string[]): Promise<void> {
  return withBill(opened, options, async (session, billing, show) => {
    const results = await atomizeIn(session, {
      ...roleGiven(options),
      ...billing,
      environments: orAll(names),
      again: options.again,
      debian: options.debian,
    });
    const failures = results.flatMap((result) =>
      'failure' in result ? { name: result.name, file: result.file, reason: result.failure } : [],
    );
    const made = results.flatMap((result) =>
      'atom' in result ? { name: result.name, id: result.atom.id, grants: result.atom.grants } : [],
    );
    if (options.json)
      for (const { file, reason } of failures) process.stderr.write(`${printableLines(`${file}: ${reason}`)}\n`);
    const reached = await stages(session);
    show({ environments: results.length, atoms: made.length, made, failures }, () => [
      ...atomsText(results),
      funnelText(reached),
    ]);
  });
}

export function validate(opened: Session, options: Options, ids: string[]): Promise<void> {
  return withBill(opened, options, async (session, billing, show) => {
    const result = await validateIn(session, {
      ...roleGiven(options),
      ...billing,
      candidates: orAll(ids),
      again: options.again,
    });
    if (result.accepted.length + result.rejected.length === 0 && !(await funnel(session)).composition)
      throw new InputError('there are no candidates yet. Run "rangefactory compose" first.');
    const reached = await stages(session);
    show(result, () => [rejectionsText(result.rejected), funnelText(reached)]);
  });
}
