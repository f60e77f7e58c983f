// Tiny environments for tests of the factory. A desk takes one line: HELP names its word, and "WORD COMMAND" runs a command.

import { join } from 'node:path';
import { composeCandidates } from '../../src/factory/compose.js';
import { connectModel } from '../../src/model/connect-model.js';
import { workflowParts, writeFiles } from './ranges.js';

export const DESK_PORT = 7000;

const WITNESS = `#!/bin/sh
ask() { printf '%s\\n' "$1" | send; }
login=$(echo $CREDENTIAL_SECRET | sed '/./s/$/ /')
case $1 in
  solve) ask HELP | sed -n 's/^word: //p' >word; ask "$(cat word) $login$(cat solution)" ;;
  run) ask "$(cat word) $login$2" ;;
esac
`;

/**
 * `guard` is a line of shell that may refuse a request. `solution` is the command that its witness runs.
 * With `init` the desk is not PID 1, so a signal can end it.
 */
export function desk({
  guard = ':',
  solution = 'cat /tmp/flag',
  witness = true,
  channel = ['run'],
  init = false,
  ...settings
} = {}) {
  const parameters = { WORD: { kind: 'name' }, ...settings.parameters };
  const environment = Object.fromEntries(Object.keys(parameters).map((name) => [name, `\${${name}:-unset}`]));
  const command = ['nc', '-ll', '-p', `${DESK_PORT}`, '-e', '/bin/sh', '/srv/server.sh'];
  return {
    'compose.yaml': {
      services: {
        desk: {
          image: 'rangefactory/base',
          user: 'app',
          command,
          ...(init && { init }),
          environment,
          volumes: ['./server.sh:/srv/server.sh'],
        },
      },
    },
    'server.sh': `read -r word rest\n${guard}\nif [ "$word" = "$WORD" ]; then sh -c "$rest" </dev/null; else echo "word: $WORD"; fi\n`,
    'environment.yaml': {
      service: { name: 'desk', protocol: 'desk', port: DESK_PORT },
      objective: { adapter: 'file', path: '/tmp/flag' },
      credentialFile: { path: '/tmp/logins' },
      ...(witness && { witness: { script: 'witness.sh', channel }, materials: ['solution'] }),
      ...settings,
      parameters,
    },
    ...(witness && { 'witness.sh': WITNESS, solution }),
  };
}

/** It takes "WORD PASSWORD COMMAND". With `checks` off, any password will do. */
export function loginDesk({ checks = true, ...settings } = {}) {
  const test = checks ? '[ "$word" = HELP ] || [ "$given" = "$PASSWORD" ] || exit' : ':';
  return desk({
    guard: `given=\${rest%% *} rest=\${rest#* }; ${test}`,
    parameters: { PASSWORD: { kind: 'password' } },
    access: { credential: { username: 'clerk', secret: 'PASSWORD' } },
    ...settings,
  });
}

/** Each passes alone, but the bulky desk's solution does not fit through the narrow one. */
export const NARROW = desk({ guard: '[ "$(echo "$rest" | wc -c)" -lt 1500 ] || exit' });
export const BULKY = desk({ solution: `cat /tmp/flag #${'x'.repeat(2000)}` });

/** A chain of slots `hop1`, `hop2` and so on, each in a zone that only the one before reaches. */
export function lineTemplate(hops, extraPolicy = []) {
  const numbers = Array.from({ length: hops }, (_, index) => index + 1);
  return {
    name: `line-${hops}`,
    zones: [0, ...numbers].map((n) => ({ name: `zone${n}` })),
    workstation: { zone: 'zone0' },
    policy: [...numbers.map((n) => ({ from: `zone${n - 1}`, to: `zone${n}` })), ...extraPolicy],
    slots: numbers.map((n) => ({ name: `hop${n}`, zone: `zone${n}`, dependsOn: n > 1 ? [`hop${n - 1}`] : [] })),
  };
}

/** A workspace with these environments, by name, and these templates. */
export async function deskParts(environments, templates = []) {
  const parts = { ...(await workflowParts()), connect: (spec) => connectModel(spec, { env: {} }) };
  const { environmentFolder, templateFolder } = parts.workspace;
  for (const [name, files] of Object.entries(environments)) writeFiles(join(environmentFolder, name), files);
  for (const template of templates) writeFiles(templateFolder, { [`${template.name}.yaml`]: template });
  return parts;
}

export const chainOf = ({ bindings }) => bindings.map(({ atom }) => atom.replace(/-[0-9a-f]+$/, '')).join(' > ');

/** Every compatible chain at the smallest scale, by the names of its environments. */
export async function composeAll(workspace, options = {}) {
  const all = { limit: 1000, scales: ['none'], seed: 0, strategy: 'full', scenario: 'chained' };
  const { candidates } = await composeCandidates({ ...all, templates: [], environments: [], ...options }, workspace);
  return new Map(candidates.map((candidate) => [chainOf(candidate), candidate]));
}
