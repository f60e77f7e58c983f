# shellcheck shell=bash
# probe.sh service|command: prints what a program finds in its container, as lines of NAME=VALUE.
# As the service, it leaves them in a file and stays. As a command, it prints that file and then its own.
# shellcheck disable=SC2016 # Perl and inner shells expand these.
role=$1 found=/dev/shm/found

probe() {
  local name=$1
  shift
  echo "$role $name=$("$@" 2>&1 | tr -s ' \t\n' ' ')"
}
can() { if "$@" >/dev/null 2>&1; then echo yes; else echo no; fi; }
status() { sed -n "s/^$1:\s*//p" "/proc/${2:-self}/status"; }
as_nobody() { setpriv --reuid=65534 --regid=65534 --clear-groups "$@"; }
has_capability() { can test $((0x$(status CapBnd) >> $1 & 1)) = 1; }
mounted() { findmnt -no FSTYPE,VFS-OPTIONS -T "$1" | tail -n 1 | grep -oE '^\w+|\b(ro|nosuid|nodev|noexec)\b'; }
size_of() { df --output=size "$1" | tail -n 1; }
has_socket() { can perl -e 'socket(S, $ARGV[0], $ARGV[1], $ARGV[2]) or die' "$@"; }
# Podman names itself in a variable, and gives every container a terminal's type.
variables() { env | grep -vE '^(container|TERM|_|SHLVL)=' | sort; }

processes() {
  probe user id
  probe variables variables
  probe folder pwd
  probe umask umask
  probe first-process test_first
  probe ignored-signals status SigIgn $$
  probe no-new-privileges status NoNewPrivs
  probe seccomp status Seccomp
  # All but NET_RAW, MKNOD and AUDIT_WRITE, which have probes of their own.
  for set in CapBnd CapEff CapAmb; do probe capabilities printf %x $((0x$(status $set) & ~0x28002000)); done
  probe mknod has_capability 27
  probe audit has_capability 29
  # Podman's own commands lose the soft limit.
  [ "$role" = command ] || probe open-files bash -c 'ulimit -Sn; ulimit -Hn'
  probe stack ulimit -s
  probe input readlink /proc/$$/fd/0
  probe hostname echo "$(cat /etc/hostname) $(uname -n)"
  probe starts cat /state/starts
  probe terminal can script -qec true /dev/null
  probe user-namespace can unshare --user true
  probe trace can perl -e 'syscall($ARGV[0], 0, 0, 0, 0) == 0 or die' "$([ "$HOSTTYPE" = x86_64 ] && echo 101 || echo 117)"
  probe oom-score cat /proc/$$/oom_score_adj
}
test_first() { if [ "$role" = service ]; then can test $$ = 1; else can grep -q sleep /proc/1/cmdline; fi; }

files() {
  probe top-folder ls -A -I .channel /
  probe channel can test -e /.channel
  probe devices ls -I core -I mqueue /dev
  probe message-queues can test -d /dev/mqueue
  probe standard-streams can bash -c 'echo >/dev/stdout && echo >/dev/stderr'
  probe mtab can cmp /etc/mtab /proc/mounts
  probe root-writable can touch /var/tmp/new
  probe hosts-writable can test -w /etc/hosts
  probe shm stat -c %a /dev/shm
  probe shm-size size_of /dev/shm
  probe shm-flags mounted /dev/shm
  probe bind stat -c '%n %a' /given /given/secret /given/program
  probe bind-writable can touch /given/new
  probe proc-sys-writable can test -w /proc/sys/net/ipv4/ip_forward
  probe sys-writable can mkdir /sys/new
  probe sys-processors cat /sys/devices/system/cpu/online
  probe sys-interfaces cat /sys/class/net/{lo,eth0}/mtu
  probe sys-process-cap bash -c 'cat /sys/fs/cgroup/{,pids/}pids.max 2>/dev/null'
  probe sys-type stat -fc %T /sys
  if [ -d /scratch ]; then
    probe tmpfs mounted /scratch
    probe tmpfs-size size_of /scratch
    probe tmpfs-mode stat -c %a /scratch
  fi
}

privileges() {
  local own=/var/tmp/$role
  mkdir "$own" && cp /usr/bin/id /usr/bin/grep "$own" && chmod 4755 "$own/id" || return
  probe setuid as_nobody "$own/id" -u
  setcap cap_chown=ep "$own/grep"
  probe file-capability as_nobody "$own/grep" CapEff /proc/self/status
  setcap cap_net_raw=ep "$own/grep"
  probe raw-capability can "$own/grep" -V
  probe su su -s /bin/sh -c id nobody
  probe high-id can chown 60000:60000 "$own"
  probe chroot can chroot / true
  probe mount can mount -t tmpfs tmpfs "$own"
}

# nginx asks only the DNS server, and never reads /etc/hosts.
through_nginx() {
  local folder=/dev/shm/nginx-$role server
  server=$(awk '/^nameserver/ { print $2; exit }' /etc/resolv.conf)
  mkdir "$folder"
  cat >"$folder/conf" <<CONF
pid $folder/pid; events {}
http { access_log off; resolver $server; server { listen 80;
  location / { set \$peer store; proxy_pass http://\$peer:81; } } server { listen 81; return 200 reached; } }
CONF
  nginx -c "$folder/conf" -e "$folder/log" || return
  printf 'GET / HTTP/1.0\r\n\r\n' | nc -w 20 127.0.0.1 80 | tail -n 1
}

network() {
  probe names bash -c 'for name in localhost plain store; do getent hosts $name >/dev/null && echo $name; done'
  probe extra-host getent hosts elsewhere
  probe dns can getent -s dns ahostsv4 store
  probe ping can ping -c 1 -W 20 store
  probe raw-socket has_socket 2 3 1
  probe packet-socket has_socket 17 3 0
  probe low-port can perl -MSocket -e 'socket(S, 2, 1, 0); bind(S, sockaddr_in(53, INADDR_ANY)) or die'
  probe dns-port can perl -MSocket -e 'socket(S, 2, 2, 0); bind(S, sockaddr_in(53, INADDR_ANY)) or die'
  probe default-route can grep -qP '^eth0\t0{8}\t' /proc/net/route
}

all() {
  processes
  files
  network
  if [ "$HOSTNAME" = plain ]; then
    privileges
    [ "$role" = service ] || probe nginx through_nginx
  fi
}

if [ "$role" = command ]; then
  for _ in {1..1200}; do [ -e $found ] || sleep 0.1; done
  cat $found
  all
  exit
fi
if [ -d /state ]; then
  echo started >>/state/starts
  [ "$(wc -l </state/starts)" -gt 1 ] || exit 1
fi
all >$found.part
mv $found.part $found
exec sleep 600
