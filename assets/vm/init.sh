# shellcheck shell=dash
# The guest's first process. It mounts the guest's root, takes the program from the stream, and becomes that program.
# The kernel hands it the program's size as $program_bytes. When it exits, the VM ends.
# shellcheck disable=SC2154
set -e
mkdir /proc /root 2>/dev/null || true
/busybox mount -t proc proc /proc
while read -r module; do insmod "/$module.ko"; done </modules
echo 1 >/proc/sys/kernel/modules_disabled
mount -t devtmpfs devtmpfs /dev
until [ -b /dev/vda ] && [ -c "$(echo /dev/vport*p1)" ]; do usleep 10000; done
mount -t squashfs -o ro /dev/vda /root
mount -t sysfs sysfs /root/sys
mount -t cgroup2 cgroup2 /root/sys/fs/cgroup
for folder in run tmp guest images; do mount -t tmpfs -o mode=755 tmpfs "/root/$folder"; done

# Whatever the hosts do, the program has its share of the processors, and can open files.
echo '+cpu +memory +pids' >/root/sys/fs/cgroup/cgroup.subtree_control
mkdir /root/sys/fs/cgroup/program
echo 1000 >/root/sys/fs/cgroup/program/cpu.weight
echo 1 >/root/sys/fs/cgroup/program/cgroup.procs
echo 100000000 >/proc/sys/fs/file-max
# shellcheck disable=SC3045
ulimit -n 1048576

exec 3<>"$(echo /dev/vport*p1)"
head -c "$program_bytes" <&3 | tar -x -C /root/guest
mount --move /dev /root/dev
mount --move /proc /root/proc
# shellcheck disable=SC2016
exec /busybox switch_root /root /bin/busybox sh -c '/usr/bin/node "$0" & wait $!' /guest/dist/sandbox/vm/guest.mjs
