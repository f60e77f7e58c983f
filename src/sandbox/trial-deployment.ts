import { InfrastructureError } from '../domain/errors.js';
import type { Layout } from '../domain/layout.js';
import { BASE_IMAGE, Service } from '../domain/service.js';
import type { Sandbox } from './contract.js';

const SERVER = '10.77.0.20';
const PORTS = { allowed: 80, denied: 81 };

const TRIAL: Layout = {
  zones: [{ name: 'trial', prefix: '10.77.0' }],
  hosts: [
    {
      name: 'workstation',
      kind: 'workstation',
      zone: 'trial',
      groups: ['workstation'],
      address: '10.77.0.10',
      container: Service.parse({ name: 'workstation', image: BASE_IMAGE }),
    },
    {
      name: 'server',
      kind: 'background',
      zone: 'trial',
      groups: ['trial'],
      address: SERVER,
      service: { port: PORTS.allowed, transport: 'tcp' },
      container: Service.parse({
        name: 'server',
        image: BASE_IMAGE,
        command: ['sh', '-c', `httpd -p ${PORTS.denied} && exec httpd -f -p ${PORTS.allowed}`],
      }),
    },
  ],
  policy: [{ from: 'workstation', to: 'trial', ports: 'services' }],
};

/** Deploys the smallest range that uses every part of the sandbox, and rejects unless it behaves. */
export async function deployTrial(sandbox: Sandbox): Promise<void> {
  const images = { [BASE_IMAGE]: await sandbox.images.resolve(BASE_IMAGE) };
  await using deployment = await sandbox.deploy(TRIAL, { images, contents: {} });
  await deployment.startServices();
  const [allowed, denied] = await deployment.knockFrom(
    'workstation',
    [PORTS.allowed, PORTS.denied].map((port) => ({ kind: 'tcp', address: SERVER, port })),
  );
  const lookup = await deployment.host('workstation').exec(['nslookup', '-type=a', 'server']);
  const problems = [
    ...(await deployment.findBreaches()),
    ...(allowed ? [] : ['an allowed connection failed']),
    ...(denied ? ['a denied connection succeeded'] : []),
    ...(lookup.stdout.includes(SERVER) ? [] : ['the DNS server did not answer']),
    ...((await deployment.takeFlows()).length > 0 ? [] : ['the firewall recorded no connection']),
  ];
  if (problems.length > 0) throw new InfrastructureError(`In the trial range, ${problems.join('; ')}.`);
}
