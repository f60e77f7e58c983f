import { existsSync } from 'node:fs';
import { cp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { naming } from '../input/write-fault.js';
import { namesIn } from './record-folder.js';
import type { Workspace } from './workspace.js';

const PRACTICE = fileURLToPath(new URL('../../practice', import.meta.url));

/** Copies the bundled library in, as a user would their own. Nothing that is already there is changed. */
export async function addPractice(workspace: Workspace, kind: 'environments' | 'templates'): Promise<void> {
  // Templates name defences, and suites name environments.
  if (kind === 'templates') {
    await copyPractice('defences', workspace.defenceFolder);
    await copyPractice(kind, workspace.templateFolder);
  } else {
    await copyPractice(kind, workspace.environmentFolder);
    await copyPractice('suites', workspace.suiteFolder);
  }
}

/** These need images that take minutes to build, so a workspace gets them only when asked. Returns their names. */
export async function addDebianServices(workspace: Workspace): Promise<string[]> {
  await copyPractice('debian/environments', workspace.environmentFolder);
  await copyPractice('debian/templates', workspace.templateFolder);
  return namesIn(join(PRACTICE, 'debian/environments'));
}

async function copyPractice(kind: string, folder: string): Promise<void> {
  for (const name of namesIn(join(PRACTICE, kind)).filter((one) => !existsSync(join(folder, one)))) {
    const draft = join(folder, `.${name}.${process.pid}.draft`);
    try {
      await cp(join(PRACTICE, kind, name), draft, { recursive: true });
      await rename(draft, join(folder, name));
    } catch (error) {
      // Another `init` may have been quicker.
      if (!existsSync(join(folder, name))) throw naming(join(folder, name), error);
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  }
}
