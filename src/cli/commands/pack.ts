import { resolve } from 'node:path';
import { sizeText } from '../../app/images.js';
import { addPack, createPack } from '../../app/packs.js';
import type { Session } from '../../app/session.js';
import { counted, printable } from '../../text/printable.js';
import { advice } from '../advice.js';
import { interruptible } from '../interruption.js';
import type { GlobalOptions } from '../options.js';
import { print } from '../output.js';

const solutionsText = (solutions: boolean): string =>
  solutions ? 'It holds witnesses, guides and materials.' : 'It holds no witness, guide or material.';

export async function create(
  session: Session,
  options: GlobalOptions & { out: string; name?: string; range?: string[]; scale?: string[]; solutions?: boolean },
): Promise<void> {
  const { out, name, range: ranges, scale: scales, solutions } = options;
  const made = await createPack(session, { out, name, ranges, scales, solutions, signal: interruptible() });
  print(options, { ...made, out: resolve(out) }, () => [
    `Wrote the pack ${made.pack} to ${printable(out)}: ${counted(made.ranges.length, 'range')} and ` +
      `${counted(made.images.length, 'image')}, ${sizeText(made.bytes)}. ${solutionsText(made.solutions)}`,
    `Digest: ${made.digest}\nCanary: ${made.canary}`,
  ]);
}

export async function add(session: Session, options: GlobalOptions, file: string): Promise<void> {
  const result = await addPack(session, { file, signal: interruptible() });
  const { pack, added, alreadyHere, repeated, taken, solutions } = result;
  print(options, result, () => [
    `Added ${counted(added.length, 'range')} from the pack ${pack}` +
      `${alreadyHere.length > 0 ? `, and had ${alreadyHere.length} already` : ''}. ${solutionsText(solutions)}`,
    `Digest: ${result.digest}\nChecked here: ${repeated.join(', ')}.\n` +
      `Taken from the pack, and not repeated: ${taken.join(', ')}.`,
    'The seal is checked again before every run.' +
      (solutions ? advice(options, ' "rangefactory validate --again" repeats the other checks here.') : ''),
  ]);
}
