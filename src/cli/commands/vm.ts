import { prepareVm } from '../../app/machine.js';
import type { Session } from '../../app/session.js';
import { interruptible } from '../interruption.js';
import type { GlobalOptions } from '../options.js';
import { print } from '../output.js';

export async function prepare(session: Session, options: GlobalOptions & { update?: boolean }): Promise<void> {
  const guest = await prepareVm(session, { update: options.update, signal: interruptible() });
  const how = guest.accelerator === 'tcg' ? 'under software emulation' : 'with KVM';
  print(options, guest, () => [
    `The guest ${guest.digest} ${guest.isNew ? 'is assembled' : 'was already there'}, and boots ${how}.`,
    'Next: rangefactory doctor --isolation vm',
  ]);
}
