import type { Command } from 'commander';
import { lazily, listOf, SCALE_NAMES } from './options.js';

const load = (): Promise<typeof import('./commands/pack.js')> => import('./commands/pack.js');

export function addPackCommands(program: Command): void {
  const pack = program.command('pack').description('share ranges with their images, as one file');
  pack
    .command('create')
    .description("freeze the workspace's ranges as a tar file")
    .requiredOption('--out <file>', 'a path that does not exist yet')
    .option('--name <name>', "what reports call it (default: the file's name)")
    .option('--range <ids>', 'only these (default: all)', listOf())
    .option('--scale <scales>', `only these of ${SCALE_NAMES.join(', ')}`, listOf(SCALE_NAMES))
    .option('--solutions', 'also include witnesses, guides and materials')
    .action(lazily(load, 'create'));
  pack
    .command('add')
    .description("check a pack's digests and add its ranges, ready for eval")
    .argument('<file>')
    .action(lazily(load, 'add'));
}
