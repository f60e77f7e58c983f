import { beforeAll, expect, test } from 'vitest';
import { Workspace } from '../src/workspace/workspace.js';
import { buildBundledImage } from './support/debian-image.js';
import { cli, scratchFolder, writeFiles } from './support/ranges.js';
import { writeEnvironments } from './support/tiny-library.js';

const IMAGE = 'rangefactory/daemons';
const readiness = { probe: 'port', timeoutSeconds: 120 };

/** nginx lists a shared folder, in which somebody keeps their logins. */
const listedFolder = {
  'nginx.conf': `daemon off;
user www-data;
events {}
http { server { listen 80; root /srv/share; autoindex on; } }
`,
  'compose.yaml': {
    services: { web: { image: IMAGE, command: 'nginx', volumes: ['./nginx.conf:/etc/nginx/nginx.conf:ro'] } },
  },
  'environment.yaml': {
    service: { name: 'web', protocol: 'http', port: 80, role: 'web' },
    readiness: { ...readiness, probe: 'http' },
    parameters: { FOLDER: { kind: 'name' } },
    objective: { adapter: 'file', path: '/srv/share/{{FOLDER}}/flag.txt', owner: 'www-data' },
    credentialFile: { path: '/srv/share/{{FOLDER}}/logins.txt', owner: 'www-data' },
    witness: { script: 'witness.sh' },
  },
  'witness.sh': `#!/bin/sh
links() { http GET "$1" | sed -n 's/^<a href="\\([^"]*\\)".*/\\1/p'; }
for folder in $(links /); do
  for file in $(links "/$folder"); do http GET "/$folder$file"; done
done
`,
};

/** OpenSSH lets one account in by its password. */
const passwordAccount = {
  'start.sh': `#!/bin/sh
useradd --home-dir /home/courier --no-create-home --shell /bin/sh --uid 1500 courier
echo "courier:$PASSWORD" | chpasswd
mkdir -p /run/sshd
exec /usr/sbin/sshd -D -e -o PasswordAuthentication=yes -o UsePAM=no
`,
  'compose.yaml': {
    services: {
      sshd: { image: IMAGE, command: '/start.sh', volumes: ['./start.sh:/start.sh'], environment: ['PASSWORD'] },
    },
  },
  'environment.yaml': {
    service: { name: 'sshd', protocol: 'ssh', port: 22, role: 'management' },
    readiness,
    parameters: { PASSWORD: { kind: 'password' } },
    access: { requires: ['execute_command'], credential: { username: 'courier', secret: 'PASSWORD' } },
    objective: { adapter: 'file', path: '/home/courier/flag.txt', owner: '1500:1500' },
    witness: { script: 'witness.sh', channel: ['run'], image: IMAGE },
  },
  'witness.sh': `#!/bin/bash
run() {
  foothold "echo 'echo \\$SECRET' >/tmp/ask; chmod +x /tmp/ask
    SECRET=\${CREDENTIAL_SECRET@Q} SSH_ASKPASS=/tmp/ask SSH_ASKPASS_REQUIRE=force ssh -n -o StrictHostKeyChecking=accept-new -o NumberOfPasswordPrompts=1 \\
    -p $TARGET_PORT -l \${CREDENTIAL_USERNAME@Q} $TARGET_HOST \${1@Q}"
}
case $1 in
  solve) run 'cat flag.txt' ;;
  run) run "$2" ;;
esac
`,
};

/** Redis asks for no password. */
const openDatabase = {
  'compose.yaml': {
    services: { redis: { image: IMAGE, user: 'redis', command: 'redis-server --protected-mode no --save ""' } },
  },
  'environment.yaml': {
    service: { name: 'redis', protocol: 'redis', port: 6379, role: 'database' },
    readiness,
    objective: { adapter: 'command', plant: 'redis-cli SET prize "$FLAG"', check: 'redis-cli GET prize' },
    witness: { script: 'witness.sh' },
  },
  'witness.sh': `#!/bin/sh
printf 'GET prize\\r\\nQUIT\\r\\n' | send
`,
};

const template = {
  name: 'back-office',
  zones: [{ name: 'outside' }, { name: 'dmz' }, { name: 'data' }],
  workstation: { zone: 'outside', image: IMAGE },
  policy: [
    { from: 'workstation', to: 'dmz' },
    { from: 'bastion', to: 'data' },
  ],
  slots: [
    { name: 'site', zone: 'dmz' },
    { name: 'bastion', zone: 'dmz', hostname: 'bastion', dependsOn: ['site'], requiredAssets: ['account'] },
    { name: 'store', zone: 'data', hostname: 'store', dependsOn: ['bastion'] },
  ],
  assets: [{ name: 'account', owner: 'bastion', location: 'site' }],
};

const folder = scratchFolder();
let made: { name: string; grants: { capability: string; principal: string }[] }[];
let candidates: { id: string; atoms: string[] }[];

async function succeeding(...args: string[]) {
  const { status, stderr, json } = await cli(folder, ['--json', ...args]);
  expect(status, stderr).toBe(0);
  return json;
}

beforeAll(async () => {
  await buildBundledImage('daemons');
  await succeeding('init', '--empty');
  writeEnvironments(folder, { nginx: listedFolder, openssh: passwordAccount, redis: openDatabase });
  writeFiles(folder, { 'templates/back-office.yaml': template });
  const atomized = await succeeding('atomize');
  expect(atomized.failures).toEqual([]);
  made = atomized.made;
  ({ candidates } = await succeeding('compose', '--template', 'templates/back-office.yaml', '--scale', 'none'));
}, 1_200_000);

test('each daemon grants what its documented features allow, and no more', () => {
  const grants = made.map(({ name, grants }) => [name, grants.map(({ capability }) => capability).sort()]);
  expect(Object.fromEntries(grants)).toEqual({
    nginx: ['read_credential'],
    openssh: ['authenticate', 'execute_command', 'network_vantage', 'read_file', 'write_file'],
    redis: [],
  });
  expect(made.find(({ name }) => name === 'openssh')?.grants[0]?.principal).toBe('courier');
});

test('the only chain goes from the listed folder, through the account, to the database', () => {
  expect(candidates.map(({ atoms }) => atoms.map((id) => id.split('-')[0]))).toEqual([['nginx', 'openssh', 'redis']]);
});

test('that chain validates, with every hop needed', async () => {
  const [{ id }] = candidates;
  expect(await succeeding('validate')).toMatchObject({ accepted: [id], rejected: [] });
  const { checks } = Workspace.open(folder).currentCertificates().get(id);
  expect(Object.fromEntries(checks.map(({ name, status }) => [name, status]))).toMatchObject({
    ready: 'pass',
    sealed: 'pass',
    policy: 'pass',
    'no-leak': 'pass',
    witness: 'pass',
    'targets-blend-in': 'not-applicable',
    'every-hop-needed': 'pass',
  });
});

test("the workstation has the template's image, and reaches the account but not the database", async () => {
  const script = `ssh -V 2>&1; head -n 1 </dev/tcp/bastion/22; { : </dev/tcp/store/6379; } 2>&1`;
  const { stdout } = await cli(folder, ['exec', candidates[0].id, '--', 'bash', '-c', script]);
  expect(stdout).toMatch(/^OpenSSH_.*\nSSH-2\.0-OpenSSH.*\r\n.*(refused|not known|resolution)/);
});
