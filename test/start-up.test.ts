import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';

const ROOT = new URL('..', import.meta.url).href;

/** A debugger that attaches at exit is told of every script that was compiled, however it was loaded. */
const LIST_SCRIPTS = `data:text/javascript,import { writeSync } from "node:fs"; import { Session } from "node:inspector";
  process.on("exit", () => {
    const session = new Session();
    session.connect();
    session.on("Debugger.scriptParsed", ({ params }) => writeSync(3, params.url + " "));
    session.post("Debugger.enable");
    session.disconnect();
  });`;

/** A command's code belongs behind `lazily`, and so does every library but the parser. */
const isHeavy = (file) => /node_modules\/(?!commander\/)|^src\/cli\/commands\//.test(file);
/** Node loads each file by itself, so many small ones are slow too. */
const MAX_FILES = 40;

/** The bundler heads each module with its path. */
const withSources = (file) =>
  file.startsWith('dist/')
    ? [file, ...(readFileSync(file, 'utf8').match(/(?<=^\/\/ )(?:src|node_modules)\/\S+$/gm) ?? [])]
    : file;

function filesLoadedBy(...args) {
  const bin = fileURLToPath(new URL('bin/rangefactory.js', ROOT));
  const { output } = spawnSync(process.execPath, ['--import', LIST_SCRIPTS, bin, ...args], {
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    encoding: 'utf8',
  });
  const files = `${output[3]}`.split(' ').flatMap((url) => (url.startsWith('file:') ? url.replace(ROOT, '') : []));
  expect(files).toContain('dist/bundle/main.js');
  return files;
}

it.each(['--help', 'eval --help'])('%s loads few files, no command, and no library but the parser', (line) => {
  const files = filesLoadedBy(...line.split(' '));
  expect(files.flatMap(withSources).filter(isHeavy)).toEqual([]);
  expect(files.length, files.join('\n')).toBeLessThanOrEqual(MAX_FILES);
});

it('a command that runs does load its code and libraries', () => {
  const heavy = filesLoadedBy('-C', fileURLToPath(new URL('test/support', ROOT)), 'list')
    .flatMap(withSources)
    .filter(isHeavy);
  expect(heavy).toContain('src/cli/commands/inventory.ts');
  expect(heavy.some((file) => file.includes('node_modules/zod/'))).toBe(true);
});
