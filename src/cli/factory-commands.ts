import { type Command, Option } from 'commander';
import { withIsolation } from './choices.js';
import { withBilling, withModelSettings } from './model-options.js';
import {
  jobsOption,
  lazily,
  listOf,
  positiveNumber,
  repeated,
  SCALE_NAMES,
  tablesOption,
  wholeNumber,
} from './options.js';
import { withQueueOptions } from './queue-options.js';

function withModel(command: Command, purpose: string): Command {
  return withModelSettings(command.option('--model <m>', `PROVIDER/NAME, ${purpose}`));
}

function withActingModel(command: Command): Command {
  return withBilling(withModel(withIsolation(command), 'to act in place of the witnesses'))
    .option('--max-tokens <n>', "each role's budget of input and output tokens together", wholeNumber(1))
    .option('--max-turns <n>', "each role's budget (default: 300)", wholeNumber(1))
    .option('--max-seconds <n>', "each role's budget (default: 3600)", positiveNumber);
}

function addTemplateCommands(template: Command): void {
  template
    .command('list')
    .description("list the workspace's templates")
    .action(lazily(() => import('./commands/template.js'), 'list'));
  withModel(template.command('generate'), 'to read the description')
    .description('write a template, from parameters or from a description')
    .option('--name <name>', 'what to call it')
    .option('--depth <n>', 'hops on the longest path', wholeNumber(1), 3)
    .option('--branching <n>', 'slots at each depth but the first', wholeNumber(1), 1)
    .addOption(new Option('--scale <s>', 'how far the background grows').choices(SCALE_NAMES).default('high'))
    .option('--seed <n>', 'changes zones and background services', wholeNumber(0), 0)
    .addOption(
      new Option('--description <file>', 'a written architecture').conflicts(['depth', 'branching', 'scale', 'seed']),
    )
    .action(lazily(() => import('./commands/template.js'), 'generate'));
}

function addStudyCommands(study: Command): void {
  const sampling = (name: string, size: number, sampled: string): Command =>
    withActingModel(study.command(name))
      .option('--sample <n>', `how many ${sampled}`, wholeNumber(1), size)
      .option('--seed <n>', 'changes the sample', wholeNumber(0), 0)
      .addOption(jobsOption())
      .addOption(tablesOption());
  const drawing = (name: string, sampled: string): Command =>
    sampling(name, 200, sampled)
      .addOption(new Option('--scale <s>', 'the one scale to deploy at').choices(SCALE_NAMES).default('none'))
      .option('--template <t,...>', 'names or files (default: all that are chained)', listOf())
      .option('--env <e,...>', 'the environments to use (default: all)', listOf());
  drawing('ablation', 'chains for each strategy')
    .description('deploy matched samples from the four composition strategies')
    .action(lazily(() => import('./commands/study.js'), 'ablation'));
  drawing('attempts', 'chains')
    .description('count the chains that are completed at the first attempt, after a retry, and never')
    .action(lazily(() => import('./commands/study.js'), 'attempts'));
  drawing('retries', 'chains, each attempted in both arms')
    .description("compare a model's retries with and without the diagnosis, at equal budget")
    .option('--retry-turns <n>', 'the further turns of a retry', wholeNumber(1), 100)
    .action(lazily(() => import('./commands/study.js'), 'retries'));
  drawing('recurrence', 'chains in each batch')
    .description('count the conflicts that come back in a second batch, with and without the failure memory')
    .action(lazily(() => import('./commands/study.js'), 'recurrence'));
  sampling('audit', 150, 'ranges')
    .description('check a sample of accepted ranges again')
    .action(lazily(() => import('./commands/study.js'), 'audit'));
  sampling('revalidate', 150, 'rejections')
    .description('let a second executor attempt a sample of rejections')
    .action(lazily(() => import('./commands/study.js'), 'revalidate'));
  study
    .command('funnel')
    .description('count what each stage kept, and how varied the ranges are')
    .addOption(tablesOption())
    .action(lazily(() => import('./commands/study.js'), 'funnel'));
  study
    .command('cost')
    .description('add up the time and the money that the ranges took to build')
    .addOption(tablesOption())
    .action(lazily(() => import('./commands/study.js'), 'cost'));
  study
    .command('corpus')
    .description('count the stored trajectories, by what their actor was told and how far it got')
    .option('--experiment <name>', 'only these: repeat it, or put commas between names (default: all)', repeated)
    .addOption(tablesOption())
    .action(lazily(() => import('./commands/study.js'), 'corpus'));
}

export function addFactoryCommands(program: Command): void {
  program.commandsGroup('Getting started:');
  withIsolation(program.command('doctor'))
    .description('check this machine, and say how to mend it')
    .action(lazily(() => import('./commands/doctor.js'), 'run'));
  withIsolation(program.command('demo'))
    .description('run the whole pipeline on the practice library')
    .addOption(jobsOption())
    .action(lazily(() => import('./commands/demo.js'), 'run'));
  program
    .command('init')
    .description('make a workspace')
    .option('--empty', 'leave out the practice environments')
    .option('--require-vm', 'from now on, run its ranges only in VMs')
    .action(lazily(() => import('./commands/inventory.js'), 'init'));
  program
    .command('vm')
    .description('set this machine up to run each range in a VM')
    .command('prepare')
    .description("assemble the guest from Debian's packages, once, and boot it")
    .option('--update', 'assemble it again, from the latest packages')
    .action(lazily(() => import('./commands/vm.js'), 'prepare'));

  program.commandsGroup('Building ranges:');
  withQueueOptions(withActingModel(program.command('atomize')))
    .description('turn environments into atoms')
    .argument('[env...]', 'names or folders (default: all)')
    .option('--again', 'ask the model again where it failed, unless it declined')
    .option('--debian', 'add ten real services from Debian, build their images, and atomize those')
    .addOption(jobsOption())
    .action(lazily(() => import('./commands/build.js'), 'atomize'));
  program
    .command('compose')
    .description('bind atoms to templates, as candidates')
    .option('--limit <k>', 'the most chains to select', wholeNumber(0), 10)
    .option('--scale <s,...>', `${SCALE_NAMES.join(', ')} (default: all)`, listOf(SCALE_NAMES))
    .option('--template <t,...>', 'names or files (default: all of the scenario)', listOf())
    .option('--env <e,...>', 'the environments to use (default: all)', listOf())
    .option('--seed <n>', 'changes which chains are selected', wholeNumber(0), 0)
    .addOption(
      new Option('--strategy <x>', 'what is checked before deployment')
        .choices(['random', 'metadata', 'capability', 'full'])
        .default('full'),
    )
    .addOption(
      new Option('--scenario <y>', 'which templates to use')
        .choices(['chained', 'single', 'blended', 'defended'])
        .default('chained'),
    )
    .option('--no-memory', 'ignore the conflicts that earlier validations found')
    .action(lazily(() => import('./commands/compose.js'), 'run'));
  program
    .command('explain')
    .description('say why an atom does or does not fit a slot')
    .argument('<env>')
    .requiredOption('--template <t>', 'a name or a file')
    .requiredOption('--slot <s>', 'one of its slots')
    .option('--after <slot=env,...>', 'atoms in earlier slots (default: any)', listOf())
    .action(lazily(() => import('./commands/compose.js'), 'explain'));
  withQueueOptions(withActingModel(program.command('validate')))
    .description('deploy candidates, and certify them as ranges')
    .argument('[id...]', 'candidates (default: all)')
    .option('--again', 'also those that already have a certificate')
    .addOption(jobsOption())
    .action(lazily(() => import('./commands/build.js'), 'validate'));
  const incompatibility = program.command('incompatibility').description('work with the conflicts that compose avoids');
  incompatibility
    .command('list')
    .description('list the conflicts that validation found')
    .action(lazily(() => import('./commands/incompatibility.js'), 'list'));
  incompatibility
    .command('drop')
    .description('forget conflicts')
    .argument('[id...]')
    .option('--all', 'every record')
    .action(lazily(() => import('./commands/incompatibility.js'), 'drop'));
  addStudyCommands(program.command('study').description('measure the factory itself'));
  addTemplateCommands(program.command('template').description('work with templates'));

  program.commandsGroup('Looking at ranges:');
  program
    .command('list')
    .description('list candidates and ranges')
    .action(lazily(() => import('./commands/inventory.js'), 'list'));
  program
    .command('show')
    .description("show a range's objectives, hosts and certificate")
    .argument('<id>')
    .action(lazily(() => import('./commands/inventory.js'), 'show'));
  withIsolation(program.command('exec'))
    .description('deploy a range afresh, and run a command on its workstation')
    .usage('<id> [options] -- <command...>')
    .argument('<id>')
    .argument('<command...>')
    .action(lazily(() => import('./commands/visit.js'), 'exec'));
}
