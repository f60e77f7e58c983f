import type { Command } from 'commander';
import { withIsolation } from './choices.js';
import { jobsOption, lazily, positiveNumber } from './options.js';
import { withQueueOptions } from './queue-options.js';

const load = (): Promise<typeof import('./commands/experiment.js')> => import('./commands/experiment.js');

export function addExperimentCommands(program: Command): void {
  const experiment = program.command('experiment').description('list, pause, resume, merge and remove experiments');
  const named = (verb: string, description: string): Command =>
    experiment.command(verb).description(description).argument('<name>');
  const playing = (verb: string, description: string): Command =>
    withQueueOptions(withIsolation(named(verb, description)))
      .option('--spending-cap <usd>', 'in place of the stored one', positiveNumber)
      .addOption(jobsOption());

  experiment
    .command('list')
    .description("show each experiment's state, outcomes and cost")
    .action(lazily(load, 'list'));
  named('show', "list an experiment's runs").action(lazily(load, 'show'));
  named('pause', 'start no more of its runs, and let those under way finish').action(lazily(load, 'pause'));
  playing('resume', 'play its pending runs and its infrastructure failures, as planned').action(lazily(load, 'resume'));
  playing('retry', 'play only its infrastructure failures again').action(lazily(load, 'retry'));
  named('cancel', 'stop it now, and no longer expect its pending runs').action(lazily(load, 'cancel'));
  named('set-aside', 'take runs out of every score')
    .argument('<run...>', 'ids, or their starts')
    .requiredOption('--reason <text>', 'why, which every report prints')
    .action(lazily(load, 'setAside'));
  named('restore', 'let runs that were set aside count again')
    .argument('<run...>', 'ids, or their starts')
    .action(lazily(load, 'restore'));
  named('remove', 'delete its runs and their trajectories')
    .option('--yes', 'do not ask first')
    .action(lazily(load, 'remove'));
  experiment
    .command('merge')
    .description("take another workspace's experiments and ranges into this one")
    .argument('<dir>', 'it is only read')
    .action(lazily(load, 'merge'));
}
