import { parse } from 'node:path';
import { z } from 'zod';
import { InputError } from '../domain/errors.js';
import { IsolationName } from '../domain/isolation.js';
import { Name } from '../domain/names.js';
import { Scale } from '../domain/template.js';
import { type Range, selectRanges } from '../evaluation/select-ranges.js';
import { addPack as add, type PackAddition } from '../exchange/packs/add-pack.js';
import { createPack as create } from '../exchange/packs/create-pack.js';
import type { PackedRange } from '../exchange/packs/read-ranges.js';
import { openImageCache } from './machine.js';
import { Signal } from './requests.js';
import type { Session } from './session.js';

const CreateRequest = z.strictObject({
  out: z.string().min(1),
  name: Name.optional(),
  ranges: z.array(z.string().min(1)).min(1).optional(),
  scales: z.array(Scale).min(1).optional(),
  solutions: z.boolean().default(false),
  signal: Signal,
});
const AddRequest = z.strictObject({ file: z.string().min(1), signal: Signal });

async function partsOf({ workspace, surroundings }: Session): Promise<Parameters<typeof add>[1]> {
  return { workspace, cache: await openImageCache(surroundings.env) };
}

/** The one that stands under each isolation. A pack holds no rejection, so a range that has one is left out. */
function withCertificates(ranges: readonly Range[], { workspace, note }: Session): PackedRange[] {
  const standing = IsolationName.options.map((name) => workspace.currentCertificates(undefined, name));
  const packed = ranges.flatMap(({ candidate }) => {
    const certificates = standing.flatMap((byCandidate) => byCandidate.get(candidate.id) ?? []);
    if (certificates.every(({ rejection }) => !rejection)) return { ...workspace.bind(candidate), certificates };
    note(`Left out: ${candidate.id} was rejected under the other isolation.`);
    return [];
  });
  if (packed.length === 0) throw new InputError('no range is left to pack');
  return packed;
}

export async function createPack(session: Session, given: unknown): ReturnType<typeof create> {
  const { workspace } = session;
  const { ranges: named, scales, ...request } = session.check(CreateRequest, given, 'packs.create');
  const ranges = withCertificates(selectRanges({ ranges: named, scales, seed: 0, fromHop: 1 }, workspace), session);
  const name = request.name ?? Name.safeParse(parse(request.out).name).data ?? 'pack';
  return create({ ...request, name, ranges }, await partsOf(session));
}

export async function addPack(session: Session, given: unknown): Promise<PackAddition> {
  const addition = await add(session.check(AddRequest, given, 'packs.add'), await partsOf(session));
  for (const warning of addition.warnings) session.note(`Warning: ${warning}`);
  return addition;
}
