import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { extract } from 'tar-stream';
import { packBytes } from '../../src/exchange/packs/pack-file.js';
import { sha256 } from '../../src/hashing/content-id.js';
import { scratchFolder } from './scratch-folders.js';

/** A tar file's members, as an ordinary reader finds them. */
export async function membersOf(file: string): Promise<Map<string, Buffer>> {
  const members = new Map();
  for await (const entry of createReadStream(file).pipe(extract())) members.set(entry.header.name, await buffer(entry));
  return members;
}

/** A changed copy of a pack whose digests all hold, as someone who means harm would make it. */
export async function forgedPack(original: string, change, changeLast = (_manifest) => {}): Promise<string> {
  const members = await membersOf(original);
  const manifest = JSON.parse(String(members.get('manifest.json')));
  for (const name of ['manifest.json', 'manifest.sha256']) members.delete(name);
  const edit = (kind: string, how): void => {
    for (const [path, content] of [...members].filter(([one]) => one.startsWith(`${kind}/`))) {
      const record = JSON.parse(String(content));
      how(record);
      members.set(path, Buffer.from(JSON.stringify(record)));
    }
  };
  await change({ manifest, members, edit });
  manifest.files = [...members].map(([path, content]) => ({ path, size: content.length, sha256: sha256(content) }));
  const files = manifest.files.map((one) => ({ ...one, content: () => [members.get(one.path)] }));
  changeLast(manifest);
  const file = join(scratchFolder(), 'forged.tar');
  await writeFile(file, packBytes(Buffer.from(JSON.stringify(manifest)), files));
  return file;
}
