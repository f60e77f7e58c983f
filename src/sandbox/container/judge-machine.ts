import type { MachineReport } from '../contract.js';
import { PACKAGE_OF, type ProgramName } from '../programs.js';
import type { Controller } from './cgroup-home.js';
import { IDS_NEEDED } from './id-map.js';
import type { MachineFacts } from './machine-facts.js';

export type MachineCheck = MachineReport['checks'][number];

/** The first kernel that mounts an overlay in a user namespace. */
const OLDEST_KERNEL = '5.11';
/** The first kernel whose tmpfs has user attributes, in which an overlay notes that a folder was replaced. */
export const KERNEL_THAT_REMOVES_FOLDERS = '6.6';
/** What is lost without each program that ranges can do without. */
const LOST_WITHOUT: Partial<Record<ProgramName, string>> = {
  skopeo: 'OCI and Docker images cannot be used',
  umoci: 'OCI and Docker images cannot be used',
  mmdebstrap: 'images cannot be built',
  'apt-config': 'images cannot be built',
};
const FOR_IDS: readonly ProgramName[] = ['newuidmap', 'newgidmap'];
/** What the sandbox runs through BusyBox. Distributions choose which applets to build. */
export const APPLETS =
  'cat chmod chown cp env mkdir mkfifo mount mv nsenter nslookup realpath rm setpriv setsid sh tar'.split(' ');

export const holds = (name: string, required: boolean, detail: string): MachineCheck => ({
  name,
  ok: true,
  required,
  detail,
  fix: '',
});
export const fails = (name: string, required: boolean, detail: string, fix: string): MachineCheck => ({
  name,
  ok: false,
  required,
  detail,
  fix,
});

const install = (name: ProgramName): string =>
  `Install the package ${PACKAGE_OF[name]} (on Debian or Ubuntu: sudo apt-get install ${PACKAGE_OF[name]}).`;
const setSysctl = (assignment: string): string =>
  `Run "sudo sysctl -w ${assignment}", and put that setting in a file in /etc/sysctl.d to keep it.`;

/** Every check that needs no deployment. */
export function judgeMachine(facts: MachineFacts): MachineCheck[] {
  const programs = (Object.keys(PACKAGE_OF) as ProgramName[]).filter((name) => !FOR_IDS.includes(name));
  return [
    ...judgeKernel(facts),
    ...programs.map((name) => (name === 'busybox' ? judgeBusybox(facts) : judgeProgram(facts, name))),
    judgeNamespaces(facts),
    judgeProc(facts),
    judgeIds(facts),
    judgeCap(facts, 'memory cap', 'memory', 'memory'),
    judgeCap(facts, 'process cap', 'pids', 'processes'),
  ];
}

export function isAtLeast(kernel: string, wanted: string): boolean {
  const rank = (version: string): number => {
    const [major = 0, minor = 0] = version.split('.').map((part) => Number.parseInt(part, 10));
    return major * 1000 + minor;
  };
  return rank(kernel) >= rank(wanted);
}

function judgeKernel({ kernel }: MachineFacts): MachineCheck[] {
  if (!isAtLeast(kernel, OLDEST_KERNEL))
    return [
      fails(
        'kernel',
        true,
        `${kernel} cannot mount an overlay in a user namespace`,
        `Use Linux ${OLDEST_KERNEL} or later.`,
      ),
    ];
  const name = 'removable folders';
  return [
    holds('kernel', true, kernel),
    isAtLeast(kernel, KERNEL_THAT_REMOVES_FOLDERS)
      ? holds(name, false, "a host can remove its image's folders")
      : fails(
          name,
          false,
          `on ${kernel}, a host that removes or replaces one of its image's folders can get an input/output error`,
          `If a service needs to, mount a volume on the folder above, or use Linux ${KERNEL_THAT_REMOVES_FOLDERS} or later.`,
        ),
  ];
}

function judgeProgram({ programs }: MachineFacts, name: ProgramName): MachineCheck {
  const lost = LOST_WITHOUT[name];
  const required = !lost;
  const path = programs[name];
  if (path) return holds(name, required, path);
  return fails(name, required, `not installed${lost ? `, so ${lost}` : ''}`, install(name));
}

function judgeBusybox(facts: MachineFacts): MachineCheck {
  const installed = judgeProgram(facts, 'busybox');
  if (!installed.ok) return installed;
  if (!facts.isBusyboxStatic) {
    const detail = `${installed.detail} is not static, so it cannot run on images that lack its libraries`;
    return fails('busybox', true, detail, install('busybox'));
  }
  const lacking = APPLETS.filter((applet) => !facts.applets.includes(applet));
  return lacking.length === 0
    ? installed
    : fails(
        'busybox',
        true,
        `${installed.detail} was built without ${lacking.join(', ')}`,
        "Install a static BusyBox that has them, such as Debian's busybox-static.",
      );
}

function judgeNamespaces({ namespaceRefusal, settings, user }: MachineFacts): MachineCheck {
  const refused = (detail: string, fix: string): MachineCheck => fails('user namespaces', true, detail, fix);
  if (settings['user.max_user_namespaces'] === '0')
    return refused('this machine allows none', setSysctl('user.max_user_namespaces=15000'));
  if (namespaceRefusal === undefined) return holds('user namespaces', true, 'allowed');
  if (!user.isRoot && settings['kernel.unprivileged_userns_clone'] === '0')
    return refused('only root may make them', setSysctl('kernel.unprivileged_userns_clone=1'));
  if (!user.isRoot && settings['kernel.apparmor_restrict_unprivileged_userns'] === '1') {
    return refused(
      'AppArmor restricts them for ordinary users, as on Ubuntu 24.04 and later',
      `${setSysctl('kernel.apparmor_restrict_unprivileged_userns=0')} This lifts the restriction for every program, so prefer to do it in a VM.`,
    );
  }
  return refused(
    namespaceRefusal,
    'Containers and chroots usually forbid them. Run on the machine itself, or in a VM.',
  );
}

function judgeProc({ procMasks }: MachineFacts): MachineCheck {
  const name = 'unmasked /proc';
  if (procMasks.length === 0) return holds(name, true, 'no mount hides a part of it from a range');
  const named = `${procMasks.slice(0, 3).join(', ')}${procMasks.length > 3 ? ` and ${procMasks.length - 3} more` : ''}`;
  return fails(
    name,
    true,
    `/proc is masked, as it is inside a container: mounts cover ${named}. The kernel then lets no range mount a /proc of its own`,
    'Run on the machine itself, or in a VM. Or start the container with "--security-opt systempaths=unconfined" (Docker) or "--security-opt unmask=ALL" (Podman). That weakens the container, so prefer to do it in a VM.',
  );
}

function judgeIds({ idCount, hasSubordinateIds, programs, user }: MachineFacts): MachineCheck {
  const name = 'subordinate ids';
  if (idCount > 1) return holds(name, user.isRoot, `a range has ${idCount} ids of its own`);
  if (user.isRoot) {
    const detail = `root in a range must not be this root, and there are no ${IDS_NEEDED} spare ids here`;
    return fails(name, true, detail, 'Run as an ordinary user.');
  }
  const hasPrograms = FOR_IDS.every((one) => programs[one]);
  const grant = `Give ${user.name} ${IDS_NEEDED} ids that /etc/subuid and /etc/subgid give nobody else, for example: sudo usermod --add-subuids 1000000-1065535 --add-subgids 1000000-1065535 ${user.name}`;
  const problems = [
    ...(hasPrograms ? [] : [{ cause: 'newuidmap or newgidmap is not installed', fix: install('newuidmap') }]),
    ...(hasSubordinateIds ? [] : [{ cause: `${user.name} has no usable range of subordinate ids`, fix: grant }]),
  ];
  return fails(
    name,
    false,
    `${problems.map(({ cause }) => cause).join(', and ')}. Every service runs as the range's root, and stock images that switch user, such as nginx and sshd, fail`,
    problems.map(({ fix }) => fix).join(' '),
  );
}

function judgeCap({ cgroups, user }: MachineFacts, name: string, controller: Controller, what: string): MachineCheck {
  if (cgroups.folders[controller]) return holds(name, false, `enforced by cgroup ${cgroups.version}`);
  return fails(
    name,
    false,
    `no cgroup with the ${controller} controller is writable, so a host can use up the machine's ${what}`,
    user.isRoot
      ? `Mount /sys/fs/cgroup writable, with the ${controller} controller, or run in a VM.`
      : 'On cgroup v2, start RangeFactory with "systemd-run --user --scope -p Delegate=yes rangefactory ...". On cgroup v1, run it as root.',
  );
}
