import { stringify } from 'yaml';
import type { z } from 'zod';
import type { Exposure, Metadata } from '../domain/environment.js';
import type { ObjectiveAdapter } from '../domain/objective.js';
import type { GivenVariables } from './compose/given-variables.js';

export interface Starter {
  description: string;
  service: Exposure;
  /** Where the project keeps a flag of its own, if it does. */
  objective?: z.input<typeof ObjectiveAdapter> | undefined;
  /** The folder of the Compose file. */
  directory?: string;
  variables?: GivenVariables;
  references: readonly string[];
  metadata: z.input<typeof Metadata>;
}

/** A first `environment.yaml` for a Compose folder. Its limits suit real applications, which start slowly. */
export function starterText(starter: Starter): string {
  const { description, service, objective, directory = '.', variables = {}, references, metadata } = starter;
  const section = (comment: string, value: object): string => `# ${comment}\n${stringify(value, { lineWidth: 0 })}`;
  const probe = service.protocol === 'http' ? { probe: 'http', path: '/' } : { probe: 'port' };
  return [
    section('Written by "env import", which never changes it again. Test your edits with "env check".', {
      description,
    }),
    ...(directory === '.'
      ? []
      : [section('The shared files that it uses are copied around it.', { compose: `./${directory}` })]),
    ...(Object.keys(variables).length > 0 ? [section('For the Compose files.', { variables })] : []),
    section('The one port that a range can reach. It is a guess: check that the opening is here.', {
      service,
      readiness: { ...probe, timeoutSeconds: 180 },
    }),
    objective
      ? section("A fresh flag takes the place of the project's own.", { objective })
      : section('Any user of the service can read this flag. Move it to where only the opening leads.', {
          objective: { adapter: 'file', path: '/flag', mode: '0644' },
        }),
    '# A script that completes the objective lets "atomize" work without a model.\n# witness: { script: witness.sh, channel: [run] }\n',
    section('For each service.', { limits: { memoryMb: 2048, processes: 1024, diskMb: 1024 } }),
    section('Reference material is read only while an atom is made. It is left out of every mount.', {
      materials: references.map((path) => ({ path, visibility: 'reference' })),
    }),
    stringify({ metadata }, { lineWidth: 0 }),
  ].join('\n');
}
