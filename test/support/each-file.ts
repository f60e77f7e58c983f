// Runs before each test file. A module that files share is loaded once, so it cannot add such a hook itself.
import { afterAll } from 'vitest';
import { removeScratchFolders } from './scratch-folders.js';

afterAll(removeScratchFolders);
