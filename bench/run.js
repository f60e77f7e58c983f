// Runs the benchmarks named on the command line, or all but the long ones, each in a process of its own.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus, release, totalmem } from 'node:os';
import { fileURLToPath } from 'node:url';

const LONG = ['pool', 'full-server', 'validate', 'soak', 'kills', 'hops', 'sampling'];

const folder = new URL('cases/', import.meta.url);
const known = readdirSync(folder).map((file) => file.replace(/\.js$/, ''));
const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`There is no benchmark "${unknown[0]}". There are: ${known.join(', ')}.`);
  process.exit(2);
}

const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(
  `${availableParallelism()} cores of ${cpus()[0].model}, ${memory}, Linux ${release()}, Node ${process.version}`,
);
for (const name of asked.length > 0 ? asked : known.filter((name) => !LONG.includes(name))) {
  console.log(`\n## ${name}\n`);
  const { status } = spawnSync(process.execPath, [fileURLToPath(new URL(`${name}.js`, folder))], { stdio: 'inherit' });
  if (status !== 0) process.exitCode = 1;
}
