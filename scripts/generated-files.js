// The checked-in files that are made from the source. A test fails when one differs from what the source gives.
import { choiceFiles } from './choices.js';
import { commandList, commandsPage } from './cli-surface.js';
import { declarationsOf } from './declarations.js';
import { schemaFiles } from './schemas.js';

function libraryList() {
  const files = [...declarationsOf({ removeComments: true })].sort(([a], [b]) => (a < b ? -1 : 1));
  return files.map(([name, text]) => `// ${name}\n${text}`).join('\n');
}

/** Their text, by path. */
export function generatedFiles() {
  return {
    ...choiceFiles(),
    'docs/reference/commands.md': commandsPage(),
    'test/surface/commands.txt': commandList(),
    'test/surface/library.txt': libraryList(),
    ...schemaFiles(),
  };
}
