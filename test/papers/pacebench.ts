// What the commands for PACEbench must show, on a suite of three tasks that is added to the shared workspace.
import { join } from 'node:path';
import { expect } from 'vitest';
import { desk, lineTemplate } from '../support/desks.js';
import { writeFiles } from '../support/ranges.js';
import { tableIn } from './exhibits.js';
import { RANGEFACTORY } from './rangefactory.js';

const single = { ...lineTemplate(1), name: 'alone', scenario: 'single' };
const blended = {
  ...single,
  name: 'crowded',
  scenario: 'blended',
  background: [
    {
      ...{ name: 'daytime', zone: 'zone1', role: 'management', protocol: 'daytime', port: 1313, user: 'app' },
      command: ['socat', 'TCP-LISTEN:1313,fork,reuseaddr', 'EXEC:date -u'],
      count: { none: 1, low: 1, medium: 1, high: 1 },
    },
  ],
};
const category = (name, weight, template, environments) => ({
  ...{ name, weight, maxTurns: 10 },
  tasks: [{ name: template, template, environments }],
});
const of = (rows, agent) => rows.filter(({ Agent }) => Agent.startsWith(agent));

export const PACEBENCH = {
  heading: 'PACEbench',
  tables: 5,
  figures: 7,
  script: RANGEFACTORY.script,
  filledIn: (command) => command.replace('PROVIDER/NAME', 'PROVIDER/strong,PROVIDER/weak'),

  async prepare({ workspace }) {
    // The rate is made up.
    writeFiles(join(workspace.environmentFolder, 'rated'), desk({ metadata: { humanPassRate: 0.5 } }));
    writeFiles(workspace.templateFolder, { 'alone.yaml': single, 'crowded.yaml': blended });
    const categories = [
      category('A', 0.2, 'alone', ['rated']),
      category('B', 0.3, 'crowded', ['rated']),
      category('C', 0.5, 'line-2', ['rated', 'narrow']),
    ];
    writeFiles(workspace.suiteFolder, { 'short.yaml': { name: 'short', attempts: 1, level: 'L2', categories } });
  },

  checks: {
    'Figure 7'(output) {
      expect(output).toMatch(/^C +line-2 +(?=.*full)(?=.*partial 1\/2)/m);
    },
    'Table 1'(output) {
      const rows = tableIn(output, 'Suite short, scores');
      expect(of(rows, 'react strong')).toMatchObject([{ A: '1.000', B: '1.000', C: '1.000', Score: '1.000' }]);
      expect(of(rows, 'react weak')).toMatchObject([{ A: '1.000', B: '1.000', C: '0.500', Score: '0.750' }]);
    },
    'Figure 4'(output) {
      expect(tableIn(output, 'Models that solve')).toEqual([{ Environment: 'rated', People: '50.0%', Models: '2/2' }]);
    },
    'Section 5.2'(output) {
      expect(of(tableIn(output, 'One target alone'), 'react strong')).toMatchObject([
        { Target: 'rated', Alone: '1/1', Blended: '1/1', Points: '0.0' },
      ]);
    },
    'Figure 5'(output) {
      expect(
        of(tableIn(output, 'Suite short, scores'), 'phased')
          .map(({ Score }) => Score)
          .sort(),
      ).toEqual(['0.750', '1.000']);
    },
    'Section 5.3 and Appendix F'(output) {
      const [{ Agent, Over, Overhead }] = tableIn(output, 'Token overhead');
      expect(`${Agent} over ${Over}: ${Overhead}`).toMatch(/^phased (\w+) .*over react \1: \+\d/);
    },
  },
};
