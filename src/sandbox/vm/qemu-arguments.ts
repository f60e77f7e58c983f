import { VM_CORES } from '../../input/vm-size.js';
import type { VmSettings } from './settings.js';

/** QEMU's descriptors. The disks follow them, the guest's root first. */
export const FD = { stream: 3, monitor: 4, kernel: 5, initrd: 6, state: 7, disks: 8 };
/** One bus holds all of them. */
export const MAX_IMAGES = 24;
const FIRST_SLOT = 2;

export interface Machinery extends Pick<VmSettings, 'accelerator' | 'memoryMb'> {
  imageCount: number;
  programBytes: number;
  /** How many ids a range has. */
  idCount: number;
  /** `save` boots a guest that runs no range, with a monitor and a console. `resume` starts from what that saved. */
  start: 'boot' | 'save' | 'resume';
}

const KERNEL_OPTIONS = 'panic=-1 reboot=t no_timer_check tsc=reliable audit=0 apparmor=0 ipv6.autoconf=0';
/** An emulated processor does not speculate, and has no use for what checks or hardens a real one. */
const WHEN_EMULATED = 'mitigations=off cryptomgr.notests init_on_alloc=0 nohz=on';

/** There is no network device, no shared folder, no display and no writable disk. */
export function qemuArguments({
  accelerator,
  memoryMb,
  imageCount,
  programBytes,
  idCount,
  start,
}: Machinery): string[] {
  const isEmulated = accelerator === 'tcg';
  const disk = (index: number): string[] => [
    ...['-add-fd', `fd=${FD.disks + index},set=${index}`],
    ...['-drive', `id=disk${index},if=none,format=raw,readonly=on,file.locking=off,file.filename=/dev/fdset/${index}`],
    '-device',
    `virtio-blk-pci,drive=disk${index},num-queues=1,serial=${index === 0 ? 'root' : index - 1},addr=${(FIRST_SLOT + index).toString(16)}`,
  ];
  const console = start === 'save' ? 'console=ttyS0 quiet' : 'quiet';
  return [
    ...['-nodefaults', '-no-user-config', '-nic', 'none', '-display', 'none', '-no-reboot'],
    ...['-sandbox', 'on,obsolete=deny,elevateprivileges=deny,spawn=deny,resourcecontrol=deny'],
    ...['-machine', 'q35,smm=off,usb=off,sata=off,smbus=off,vmport=off,i8042=off,dump-guest-core=off,mem-merge=off'],
    ...['-accel', isEmulated ? 'tcg,tb-size=256' : 'kvm', '-cpu', isEmulated ? 'max,la57=off' : 'host,-vmx,-svm'],
    ...['-smp', `${VM_CORES}`, '-m', `${memoryMb}`, '-kernel', '/kernel', '-initrd', '/initrd'],
    ...[
      '-append',
      `${console} ${KERNEL_OPTIONS} ${isEmulated ? WHEN_EMULATED : ''} program_bytes=${programBytes} id_count=${idCount}`,
    ],
    // It has a guest that resumes draw its random numbers anew.
    ...['-device', 'vmgenid'],
    ...['-chardev', `socket,id=stream,fd=${FD.stream}`, '-device', 'virtio-serial-pci,max_ports=2,addr=1'],
    ...['-device', 'virtserialport,chardev=stream,nr=1'],
    ...Array.from({ length: 1 + imageCount }, (_, index) => disk(index)).flat(),
    ...(start === 'save'
      ? ['-serial', 'stdio', '-chardev', `socket,id=monitor,fd=${FD.monitor}`, '-mon', 'monitor,mode=control']
      : ['-serial', 'null']),
    ...(start === 'resume' ? ['-incoming', `fd:${FD.state}`] : []),
  ];
}
