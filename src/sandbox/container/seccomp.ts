const EPERM = 1;
const ENOSYS = 38;
const EAFNOSUPPORT = 97;

/** Calls that change namespaces or mounts, look into other processes, or reach parts of the kernel that no service needs. */
const DENIED = `acct add_key bpf delete_module fanotify_init finit_module fsconfig fsmount fsopen fspick init_module
  ioperm iopl kcmp kexec_file_load kexec_load keyctl lookup_dcookie mount mount_setattr move_mount open_by_handle_at open_tree
  perf_event_open pidfd_getfd pivot_root process_vm_readv process_vm_writev ptrace quotactl quotactl_fd reboot request_key
  swapoff swapon syslog umount umount2 unshare uselib userfaultfd`.split(/\s+/);

/** Programs fall back to older calls when these seem absent. `clone3` hides its flags from the filter. */
const ABSENT = ['clone3', 'io_uring_setup', 'io_uring_enter', 'io_uring_register'];

const CLONE_NEWUSER = 0x10000000;
/** Unix, IPv4, IPv6 and netlink. Others, such as vsock, can ignore network namespaces. */
const SOCKET_FAMILIES = [1, 2, 10, 16];
const AF_PACKET = 17;

const deny = (names: string[], errnoRet: number, condition?: object): object => ({
  names,
  action: 'SCMP_ACT_ERRNO',
  errnoRet,
  ...(condition && { args: [{ index: 0, ...condition }] }),
});

const hasNewUser = { op: 'SCMP_CMP_MASKED_EQ', value: CLONE_NEWUSER, valueTwo: CLONE_NEWUSER };

const familiesOf = (rawSockets: boolean): number[] => [...SOCKET_FAMILIES, ...(rawSockets ? [AF_PACKET] : [])];

const filterWith = (families: readonly number[], ...rules: object[]): object => ({
  defaultAction: 'SCMP_ACT_ALLOW',
  syscalls: [
    deny(DENIED, EPERM),
    deny(ABSENT, ENOSYS),
    deny(['clone'], EPERM, hasNewUser),
    // Conditions on one argument are ORed, so each family has its own rule. "Greater than" also covers set high bits.
    deny(['socket', 'socketpair'], EAFNOSUPPORT, { op: 'SCMP_CMP_GT', value: Math.max(...families) }),
    ...Array.from({ length: Math.max(...families) }, (_, family) => family)
      .filter((family) => !families.includes(family))
      .map((value) => deny(['socket'], EAFNOSUPPORT, { op: 'SCMP_CMP_EQ', value })),
    ...rules,
  ],
});

/** The filter on every service, in the form of the OCI runtime specification. Calls of another architecture kill the caller. */
export const serviceFilter = (rawSockets: boolean): object =>
  filterWith(familiesOf(rawSockets), deny(['setns'], EPERM));

/**
 * The filter on every command. A command shell enters its host under it, so `setns` stays for the kinds of namespace that
 * need CAP_SYS_ADMIN, which the shell gives up before it runs anything. A kind of 0 stands for any.
 */
export const commandFilter = (rawSockets: boolean): object =>
  filterWith(
    familiesOf(rawSockets),
    deny(['setns'], EPERM, { index: 1, ...hasNewUser }),
    deny(['setns'], EPERM, { index: 1, op: 'SCMP_CMP_MASKED_EQ', value: 0xffffffff, valueTwo: 0 }),
  );
