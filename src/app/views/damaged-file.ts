import { relative } from 'node:path';
import type { Workspace } from '../../workspace/workspace.js';
import type { DamagedFile } from './shapes.js';

export function damagedFile({ folder }: Workspace, file: string, { message }: Error): DamagedFile {
  return { file: relative(folder, file), reason: message.replace(`${file}: `, '') };
}
