// Compiles src/ to dist/, file for file, and bundles web/ into dist/web/. Only changed files are replaced, each
// atomically, so a build is quick and is safe beside a running command. Types are checked by `npm run typecheck`.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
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

async function compileSource() {
  const { outputFiles } = await build({
    entryPoints: filesUnder('src').filter((file) => /(?<!\.test|\.d)\.ts$/.test(file)),
    outdir: join(root, 'dist'),
    outbase: join(root, 'src'),
    platform: 'node',
    format: 'esm',
    target: 'node20.19',
    write: false,
  });
  for (const { path, text } of outputFiles) replace(path, text);

  const current = new Set(outputFiles.map(({ path }) => path));
  for (const file of filesUnder('dist'))
    if (file.endsWith('.js') && !current.has(file) && dirname(file) !== webFolder) rmSync(file, { force: true });
}

/** The program that runs in a VM, which has no packages. */
async function bundleGuest() {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: ['src/sandbox/vm/guest/main.ts'],
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: 'node20.19',
    banner: { js: "import { createRequire } from 'node:module';\nconst require = createRequire(import.meta.url);" },
    legalComments: 'none',
    metafile: true,
    write: false,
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
    if (!file) throw new Error(`${name} has no licence file, so it cannot be bundled`);
    return `${name}\n\n${readFileSync(join(root, folder, file), 'utf8').replaceAll('*/', '* /')}`;
  });
  return `/*! This file includes:\n\n${notices.join('\n')}*/\n`;
}

const versionOf = (path) => {
  const stats = statSync(join(root, path), { throwIfNoEntry: false });
  return `${stats?.size} ${stats?.mtimeMs}`;
};

async function bundleViewer() {
  const stamp = join(root, '.cache', 'web-build.json');
  const before = existsSync(stamp) ? Object.entries(JSON.parse(readFileSync(stamp, 'utf8'))) : undefined;
  if (before?.every(([path, version]) => versionOf(path) === version)) return;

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

  // An input that is imported as text is listed with those words after its path.
  const files = builds
    .flatMap(({ metafile }) => Object.keys({ ...metafile.inputs, ...metafile.outputs }))
    .map((path) => path.replace(/ with \{.*/, ''));
  const watched = [...files, 'dist/web/index.html', 'web/index.html', 'web/tsconfig.json', 'scripts/build.js'];
  replace(stamp, JSON.stringify(Object.fromEntries(watched.map((path) => [path, versionOf(path)]))));
}

await Promise.all([compileSource(), bundleGuest(), bundleViewer()]);
