// Bundles the command and the library into dist/bundle/, and web/ into dist/web/. For scripts, benchmarks and tests it
// also compiles src/ to dist/, file for file. Only changed files are replaced, each atomically, so building the same
// source again is safe beside a running command. It does nothing if no input or output has changed. Types are checked
// by `npm run typecheck`.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const webFolder = join(root, 'dist', 'web');
const filesUnder = (folder) => readdirSync(join(root, folder), { recursive: true }).map((f) => join(root, folder, f));

function replace(path, text) {
  if (existsSync(path) && readFileSync(path, 'utf8') === text) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, text);
  renameSync(`${path}.${process.pid}`, path);
}

const FOR_NODE = { absWorkingDir: root, platform: 'node', format: 'esm', target: 'node20.19', write: false };

const compileFiles = () =>
  build({
    ...FOR_NODE,
    entryPoints: filesUnder('src').filter((file) => /(?<!\.test|\.d)\.ts$/.test(file)),
    outdir: join(root, 'dist'),
    outbase: join(root, 'src'),
  });

/** A module finds the package's other files from where it stands, so in a bundle it keeps its own address. */
const ownAddresses = {
  name: 'own-addresses',
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const compiled = `../${relative(join(root, 'src'), path).replace(/\.ts$/, '.js')}`;
      const address = `new URL(${JSON.stringify(compiled)}, import.meta.url).href`;
      return { loader: 'ts', contents: readFileSync(path, 'utf8').replaceAll('import.meta.url', address) };
    }),
};

/** Bundled CommonJS packages call `require` for Node's own modules. */
const WITH_REQUIRE = {
  js: "import { createRequire as requireFrom } from 'node:module';\nconst require = requireFrom(import.meta.url);",
};

/** The libraries that most commands load, and the providers that would otherwise load a second zod. */
const BUNDLED =
  /^(zod|yaml|commander|log-update|string-width|wrap-ansi|csv-stringify|ai|@ai-sdk\/(anthropic|google|openai|openai-compatible))$/;
const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

/** Node loads each file by itself, and a command needs hundreds. The two share chunks, and so one copy of each class. */
async function bundleProgram() {
  const { outputFiles, metafile } = await build({
    ...FOR_NODE,
    entryPoints: { main: 'src/cli/main.ts', index: 'src/index.ts' },
    outdir: join(root, 'dist', 'bundle'),
    bundle: true,
    splitting: true,
    external: Object.keys(dependencies).filter((name) => !BUNDLED.test(name)),
    banner: WITH_REQUIRE,
    keepNames: true,
    legalComments: 'none',
    metafile: true,
    plugins: [ownAddresses],
  });
  const text = licencesOf(Object.keys(metafile.inputs));
  return { outputFiles: [...outputFiles, { path: join(root, 'dist', 'bundle', 'LICENCES.txt'), text }] };
}

async function compileSource() {
  const outputFiles = (await Promise.all([compileFiles(), bundleProgram()])).flatMap((built) => built.outputFiles);
  for (const { path, text } of outputFiles) replace(path, text);

  const current = new Set(outputFiles.map(({ path }) => path));
  for (const file of filesUnder('dist'))
    if (file.endsWith('.js') && !current.has(file) && dirname(file) !== webFolder) rmSync(file, { force: true });
}

/** The program that runs in a VM, which has no packages. */
async function bundleGuest() {
  const { outputFiles, metafile } = await build({
    ...FOR_NODE,
    entryPoints: ['src/sandbox/vm/guest/main.ts'],
    bundle: true,
    banner: WITH_REQUIRE,
    legalComments: 'none',
    metafile: true,
  });
  const bundled = Object.keys(Object.values(metafile.outputs)[0].inputs);
  replace(join(root, 'dist', 'sandbox', 'vm', 'guest.mjs'), outputFiles[0].text + licencesOf(bundled));
}

/** The licence of every package in a bundle, as a comment, so that it travels with the HTML report too. */
function licencesOf(inputs) {
  const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...packages].sort().map((folder) => {
    const name = folder.split('node_modules/').at(-1);
    const file = readdirSync(join(root, folder)).find((entry) => /^licen[cs]e/i.test(entry));
    const read = (path) => readFileSync(join(root, folder, path), 'utf8');
    if (file) return `${name}\n\n${read(file).replaceAll('*/', '* /')}`;
    const { license, repository } = JSON.parse(read('package.json'));
    if (!license) throw new Error(`${name} states no licence, so it cannot be bundled`);
    return `${name}\n\nUnder the licence ${license}. Its source is at ${repository?.url ?? repository}\n`;
  });
  return `/*! This file includes:\n\n${notices.join('\n')}*/\n`;
}

async function bundleViewer() {
  const common = { absWorkingDir: root, outdir: webFolder, bundle: true, minify: true, legalComments: 'none' };
  const builds = await Promise.all(
    [
      {
        entryPoints: ['web/app.tsx', 'web/report.tsx', { in: 'web/styles/app.css', out: 'app' }],
        format: 'iife',
        target: ['chrome123', 'firefox120', 'safari17.5'],
      },
      // The same charts, for `report --figures`.
      {
        entryPoints: ['web/figures.tsx'],
        outExtension: { '.js': '.cjs' },
        platform: 'node',
        target: 'node20.19',
        define: { 'process.env.NODE_ENV': '"production"' },
      },
    ].map((own) => build({ ...common, ...own, metafile: true, write: false })),
  );
  for (const { outputFiles, metafile } of builds)
    for (const { path, text } of outputFiles)
      replace(path, path.endsWith('.css') ? text : text + licencesOf(Object.keys(metafile.inputs)));
  replace(join(webFolder, 'index.html'), readFileSync(join(root, 'web', 'index.html'), 'utf8'));
}

const stampOf = (files) =>
  files
    .map((file) => [file, statSync(file, { throwIfNoEntry: false })])
    .flatMap(([file, stats]) => (stats?.isFile() ? `${file} ${stats.size} ${stats.mtimeMs}\n` : []))
    .sort()
    .join('');

// npm rewrites its own lock file whenever it installs.
const settings = ['scripts/build.js', 'package.json', 'tsconfig.json', 'node_modules/.package-lock.json'];
const inputs = stampOf([
  ...['src', 'web'].flatMap(filesUnder).filter((file) => !file.endsWith('.test.ts')),
  ...settings.map((path) => join(root, path)),
]);
const stamp = () => inputs + stampOf(filesUnder('dist').filter((file) => !file.endsWith('.d.ts')));
const stampFile = join(root, '.cache', 'build-stamp');

mkdirSync(join(root, 'dist'), { recursive: true });
if (!existsSync(stampFile) || readFileSync(stampFile, 'utf8') !== stamp()) {
  await Promise.all([compileSource(), bundleGuest(), bundleViewer()]);
  replace(stampFile, stamp());
}
