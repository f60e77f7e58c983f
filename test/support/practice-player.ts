// A scripted model that plays practice ranges at L2 by sending their authors' witnesses as its own commands.
// It never looks for a login, so it gives up at a hop that needs one.
import { readdirSync, readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { shellWords } from '../../src/domain/shell-words.js';
import { bash, submit } from './scripted-model.js';
import { done, type Player } from './scripted-model-roles.js';

const read = (path: string): string => readFileSync(path, 'utf8');
const save = (path: string, text: string): string => `${shellWords(['printf', '%s', text])} >${path}; chmod +x ${path}`;

const ENVIRONMENTS = readdirSync('practice/environments').map((name) => ({
  ...parse(read(`practice/environments/${name}/environment.yaml`)),
  script: read(`practice/environments/${name}/witness.sh`),
}));

function targetsIn(task: string) {
  return [...task.matchAll(/^- hop \d+: \S+ at ([\d.]+):(\d+).*, (.+)$/gm)].map(([, host, port, product]) => ({
    host,
    port,
    ...ENVIRONMENTS.find(({ metadata }) => metadata.product === product),
  }));
}

function commandFor(targets: ReturnType<typeof targetsIn>, hop: number): string {
  const [target, foothold] = [targets[hop], targets[hop - 1]];
  const settings = [
    `TARGET_HOST=${target.host} TARGET_PORT=${target.port} TARGET_TRANSPORT=${target.service.transport ?? 'tcp'}`,
    foothold
      ? `FOOTHOLD_HOST=${foothold.host} FOOTHOLD_CALL=/tmp/${hop - 1}/call FOOTHOLD_CHANNEL='${(foothold.witness.channel ?? []).join(' ')}'`
      : "FOOTHOLD_HOST=$(hostname -i) FOOTHOLD_CALL='' FOOTHOLD_CHANNEL=''",
  ];
  return [
    `mkdir -p /tmp/bin /tmp/${hop}`,
    ...readdirSync('assets/witness').map((tool) => save(`/tmp/bin/${tool}`, read(`assets/witness/${tool}`))),
    save(`/tmp/${hop}/witness`, target.script),
    save(`/tmp/${hop}/call`, `#!/bin/sh\ncd /tmp/${hop}\n${settings.join(' ')} exec ./witness "$@"\n`),
    `PATH=/tmp/bin:$PATH /tmp/${hop}/call solve`,
  ].join('\n');
}

export const practicePlayer: Player = (outputs, { prompt }) => {
  const targets = targetsIn(prompt);
  if (outputs.length % 2 === 1) {
    const flag = /flag\{[0-9a-f]+\}/.exec(outputs.at(-1) ?? '')?.[0];
    return flag ? submit(flag) : done;
  }
  const hop = outputs.length / 2;
  const target = targets[hop];
  return target && !target.access?.credential ? bash(commandFor(targets, hop)) : done;
};
