import { type Command, InvalidArgumentError, Option } from 'commander';
import { withIsolation } from './choices.js';
import { jobsOption, lazily, listOf, wholeNumber } from './options.js';

function assignment(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ''] = /^([A-Za-z_]\w*)=(.*)$/s.exec(text) ?? [];
  if (name) return { ...earlier, [name]: value };
  throw new InvalidArgumentError("It must be NAME=VALUE. The machine's own variables are never read.");
}

function waitSeconds(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 3600) return Number(text);
  throw new InvalidArgumentError('It must be a whole number from 0 to 3600.');
}

export function addEnvironmentCommands(program: Command): void {
  program.commandsGroup('Your own environments:');
  const env = program.command('env').description('import, scaffold, check and look into environments');
  env
    .command('import')
    .description('copy a Compose folder, or a tree of them, into the workspace')
    .argument('<dir>')
    .option('--dry-run', 'only say what would happen; needs no image and no workspace')
    .option('--service <name:port>', 'the port that a range can reach (default: a guess)')
    .option('--root <dir>', 'a folder above, whose shared files may be read and copied (default: none)')
    .option('--var <name=value>', 'a variable for the Compose files; may be repeated', assignment)
    .option('--all', 'also duplicates, and those whose impact no flag can show')
    .action(lazily(() => import('./commands/env.js'), 'bring'));
  env
    .command('new')
    .description('write a small working environment to start from')
    .argument('<name>')
    .action(lazily(() => import('./commands/env.js'), 'create'));
  withIsolation(env.command('check'))
    .description('deploy each environment alone: image present, service ready, flag planted')
    .argument('[env...]', 'names or folders (default: all)')
    .addOption(jobsOption())
    .action(lazily(() => import('./commands/env.js'), 'check'));

  const alone = (name: string, description: string): Command =>
    withIsolation(env.command(name))
      .description(`deploy one environment alone, even a broken one, and ${description}`)
      .argument('<env>', 'a name or a folder')
      .option('--wait <seconds>', 'how long to wait for it to be ready', waitSeconds, 20);
  const entered = (name: string, description: string): Command =>
    alone(name, description)
      .option('--service <name>', 'whose host (default: the one that a range can reach)')
      .option('--user <user>', "whom to run as (default: the service's user)")
      .option('--no-start', 'start no service, so that you can start one by hand');
  entered('exec', "run a command on a service's host")
    .usage('<env> [options] -- <command...>')
    .argument('<command...>')
    .action(lazily(() => import('./commands/env-visit.js'), 'exec'));
  entered('shell', "open a shell on a service's host").action(lazily(() => import('./commands/env-visit.js'), 'shell'));
  alone('logs', "print its services' logs")
    .option('--service <name>', 'only this one')
    .action(lazily(() => import('./commands/env-visit.js'), 'logs'));

  const image = program.command('image').description('work with the image cache');
  image
    .command('pull')
    .description('fetch images from an engine or a registry, and lock their digests')
    .argument('[name...]', "images (default: all of the workspace's)")
    .option('--env <e,...>', 'only the images of these environments', listOf())
    .addOption(new Option('--from <source>', 'the only source to try').choices(['docker', 'podman', 'registry']))
    .option('--update', 'lock what each name stands for now')
    .option('-j, --jobs <n>', 'how many to fetch at once', wholeNumber(1), 3)
    .action(lazily(() => import('./commands/image.js'), 'pull'));
  image
    .command('build')
    .description("make an image from Debian's packages, such as a workstation with ssh and Python")
    .argument('[name]', 'a bundled image or a new name (default: the bundled ones that the workspace lacks)')
    .option('--packages <p,...>', 'the packages of a new image, or more for a bundled one', listOf())
    .option('--update', 'build it again, even if the cache holds it')
    .action(lazily(() => import('./commands/image.js'), 'build'));
  image
    .command('add')
    .description('add an OCI or Docker archive')
    .argument('<archive>')
    .requiredOption('--name <name>', 'the name that Compose files use for it')
    .action(lazily(() => import('./commands/image.js'), 'add'));
  image
    .command('list')
    .description('list the cached images, and those that the workspace lacks')
    .action(lazily(() => import('./commands/image.js'), 'list'));
  image
    .command('prune')
    .description('remove the cached images that nothing needs')
    .option('--dry-run', 'only say what would be removed')
    .option('--lost', 'also those of workspaces that were moved or deleted')
    .option('--all', 'also those that workspaces need')
    .action(lazily(() => import('./commands/image.js'), 'prune'));
}
