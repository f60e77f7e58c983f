import { LINUX_CAPABILITIES } from '../../domain/service.js';
import type { Field } from './field.js';
import type { Findings } from './findings.js';
import { NO_NEW_PRIVILEGES } from './host-settings.js';

/** What becomes of a key that no reader turns into part of a `Service`. */
type Rule = (field: Field, findings: Findings) => void;
type Rules = Record<string, Rule>;

/** Another reader deals with it. */
const honoured: Rule = () => {};

const noEffect =
  (reason: string): Rule =>
  (field, findings) =>
    findings.note(field, reason);

/** An empty list, mapping or text asks for nothing. */
const refused =
  (reason: string): Rule =>
  (field, findings) => {
    const { tree } = field;
    const size =
      tree.kind === 'list' ? tree.items.length : tree.kind === 'map' ? tree.entries.size : field.text().length;
    if (size > 0) findings.refuse(field, reason);
  };

const refusedIfTrue =
  (reason: string): Rule =>
  (field, findings) => {
    if (field.tree.kind === 'map' || field.flag()) findings.refuse(field, reason);
  };

/** `usual` matches the values that ask for what a range does anyway or, without `noteReason`, that a reader honours. */
const refusedUnless =
  (usual: RegExp, reason: string, noteReason?: string): Rule =>
  (field, findings) => {
    for (const item of field.oneOrMany()) {
      const text = item.text();
      if (text !== '' && !usual.test(text)) findings.refuse(item, `"${text}" ${reason}`);
      else if (noteReason) findings.note(item, noteReason);
    }
  };

const each = (keys: string, rule: Rule): Rules => Object.fromEntries(keys.split(' ').map((key) => [key, rule]));

const nested =
  (rules: Rules): Rule =>
  (field, findings) => {
    for (const [name, child] of field.only(Object.keys(rules)).entries()) {
      if (name.startsWith('x-')) findings.note(child, 'an extension means nothing to a range');
      else if (!child.isEmpty) rules[name]?.(child, findings);
    }
  };

const everyEntry =
  (rule: Rule): Rule =>
  (field, findings) => {
    for (const [, child] of field.entries()) rule(child, findings);
  };

const ownNamespace = (usual: RegExp, what: string): Rule =>
  refusedUnless(usual, `is not allowed: every host has its own ${what}`, `every host has its own ${what}`);

const LABELS = noEffect('nothing in a range reads labels');
const CPU = noEffect('a range caps memory, processes and disk, not processor time or I/O');
const MEMORY = noEffect('a host has one hard cap on memory, set by mem_limit');
const ADDRESSES = noEffect('a range assigns its own addresses; reach services by name');
const ENGINE_NAME = noEffect('it names an object in a container engine, and a range uses none');
const DEVICES = refused("hosts get none of the machine's devices");
const MODELS = refused('a model runner is outside the range');
const EXTERNAL = refusedIfTrue('it belongs to the machine or its container engine, outside the range');

const copies: Rule = (field, findings) => {
  if (field.integer() > 1) findings.note(field, 'a range runs one copy of each service');
};

const serviceNetwork = nested({
  aliases: honoured,
  ...each(
    'ipv4_address ipv6_address link_local_ips mac_address interface_name priority gw_priority driver_opts',
    ADDRESSES,
  ),
});

export const SERVICE_RULES: Rules = {
  ...each(
    'image command entrypoint user working_dir environment env_file ports healthcheck depends_on links',
    honoured,
  ),
  ...each(
    'hostname container_name domainname volumes volumes_from tmpfs secrets configs mem_limit pids_limit profiles extends',
    honoured,
  ),
  ...each('init restart ulimits shm_size group_add read_only cap_drop extra_hosts', honoured),
  networks: (field, findings) => {
    if (field.tree.kind === 'map') everyEntry(serviceNetwork)(field, findings);
  },
  scale: copies,
  deploy: nested({
    resources: nested({
      limits: nested({ memory: honoured, pids: honoured, cpus: CPU }),
      reservations: nested({ cpus: CPU, memory: MEMORY, devices: DEVICES, generic_resources: DEVICES }),
    }),
    replicas: copies,
    labels: LABELS,
    ...each(
      'mode endpoint_mode placement restart_policy rollback_config update_config',
      noEffect('it is for a cluster scheduler, and a range has none'),
    ),
  }),

  privileged: refusedIfTrue('a privileged container could leave the range'),
  use_api_socket: refusedIfTrue("the container engine's socket gives control of the machine"),
  cap_add: refusedUnless(
    new RegExp(`^(CAP_)?(${LINUX_CAPABILITIES.join('|')})$`, 'i'),
    `would weaken the seal; hosts have only ${LINUX_CAPABILITIES.join(', ')}`,
  ),
  security_opt: refusedUnless(NO_NEW_PRIVILEGES, 'would change the confinement that seals the range'),
  sysctls: refused('hosts cannot change kernel settings'),
  network_mode: refusedUnless(
    /^(bridge|default)$/,
    "is not allowed: every host has its own network stack, on the range's network",
    "every host is on the range's network",
  ),
  pid: ownNamespace(/^private$/, 'process namespace'),
  ipc: ownNamespace(/^(private|shareable|none)$/, 'IPC namespace'),
  uts: ownNamespace(/^private$/, 'host name'),
  cgroup: ownNamespace(/^private$/, 'control group'),
  userns_mode: refused("hosts run in the range's user namespace, where root is never real root"),
  cgroup_parent: refused("it would move the host out from under the range's caps"),
  ...each('devices device_cgroup_rules gpus', DEVICES),
  runtime: refusedUnless(
    /^(runc|io\.containerd\.runc\.v2)$/,
    'is not available: every host runs under runc',
    'every host runs under runc',
  ),
  platform: refusedUnless(
    /^linux(\/|$)/,
    'is not available: hosts run Linux',
    "hosts run on the machine's own architecture",
  ),
  isolation: refusedUnless(/^default$/, 'is for Windows containers', 'every host has the same confinement'),
  credential_spec: refused("it hands one of the machine's accounts to the container"),
  external_links: refused('it links to containers outside the range'),
  provider: refused('a provider runs a program on the machine'),
  models: MODELS,
  ...each(
    'pre_start post_start',
    refused('start-up hooks are not run; move the command to "setup" in environment.yaml'),
  ),

  build: noEffect('no image is built here; build it first, and it is found by name'),
  expose: noEffect("an environment's services reach each other on every port"),
  ...each('tty stdin_open attach', noEffect('services run without a terminal')),
  ...each('stop_signal stop_grace_period pre_stop', noEffect('a range is torn down at once')),
  ...each('dns dns_opt dns_search', noEffect('only names of the range resolve')),
  mac_address: ADDRESSES,
  ...each('labels label_file annotations', LABELS),
  logging: noEffect("a range keeps its services' output itself"),
  ...each('pull_policy pull_refresh_after', noEffect('images are fetched before deployment and locked by digest')),
  develop: noEffect('files are copied once, and not watched'),
  storage_opt: noEffect('hosts are capped by "limits" in environment.yaml'),
  ...each(
    'cpus cpuset cpu_count cpu_percent cpu_shares cpu_quota cpu_period cpu_rt_period cpu_rt_runtime blkio_config',
    CPU,
  ),
  ...each('mem_reservation mem_swappiness memswap_limit oom_kill_disable oom_score_adj', MEMORY),
};

const FILE_RULES: Rules = {
  file: honoured,
  environment: honoured,
  name: ENGINE_NAME,
  labels: LABELS,
  external: EXTERNAL,
  template_driver: refused('templates are not rendered'),
};

const network = nested({
  name: ENGINE_NAME,
  labels: LABELS,
  external: EXTERNAL,
  driver: refusedUnless(
    /^(bridge|default|overlay)$/,
    "could join the machine's network",
    'a range builds its own network',
  ),
  ...each('driver_opts attachable', noEffect('a range builds its own network')),
  internal: noEffect('no network of a range leads out'),
  ...each('ipam enable_ipv4 enable_ipv6', ADDRESSES),
});

export const screenService: Rule = nested(SERVICE_RULES);

/** Everything but the services, which are screened only if they run. */
export const screenProject: Rule = nested({
  ...each('name include services', honoured),
  version: noEffect('it is obsolete, and Compose ignores it too'),
  networks: everyEntry((field, findings) => {
    findings.note(field, "an environment's services all share one private network");
    network(field, findings);
  }),
  volumes: everyEntry(
    nested({
      name: ENGINE_NAME,
      labels: LABELS,
      external: EXTERNAL,
      driver: refusedUnless(/^local$/, 'keeps data outside the range', 'volumes live in the range'),
      driver_opts: refused("driver options can mount the machine's folders, disks or network shares"),
    }),
  ),
  secrets: everyEntry(
    nested({ ...FILE_RULES, ...each('driver driver_opts', refused('a secret store is outside the range')) }),
  ),
  configs: everyEntry(nested({ ...FILE_RULES, content: honoured })),
  models: MODELS,
});
