# shellcheck shell=dash
# The resident shell: PID 1 of the range's own namespace, and the entrance to its hosts. No host can see either. It reads
# calls of these functions from standard input, which is a socket, and answers on the same socket with lines of
# "ID WORD NUMBER...". It starts after become.sh.
exec 3<&0 >/dev/null 2>&1

# start ID IN OUT ERR, then the arguments of become. IN, OUT and ERR are pipes.
#
# A shell makes its background jobs ignore SIGINT for good. So the watcher is instead a foreground job that frees this
# shell by killing the subshell between them. Under `command`, a failed fork is a status, not the end of this shell.
start() {
  command eval '(own_pid; (watch_command "$@"); exit)'
  if [ $? = 137 ]; then echo "$1 launched"; else echo "$1 unforked"; fi >&3
}

own_pid() {
  cd -P /proc/self || exit
  pid=${PWD##*/}
}

watch_command() {
  trap 'echo "$id unforked" >&3' EXIT
  id=$1 between=$pid
  own_pid
  echo "$id watching $pid" >&3
  kill -KILL "$between"
  (become_command "$@")
  echo "$id exit $?" >&3
  trap - EXIT
}

become_command() {
  exec <"${2:-/dev/null}" >"$3" 2>"$4"
  own_pid
  echo "$id started $pid" >&3
  exec 3>&- 5>&-
  shift 4
  become "$@"
}

# stop ID WATCHER PID
stop() {
  kill -KILL "$2" "$3" "-$3"
  echo "$1 exit 137" >&3
}

# check [ID WATCHER PID]... wakes watchers that were stopped, and ends the calls whose watcher and command are both
# gone. Calling it also reaps orphans.
check() {
  jobs
  while [ $# -gt 2 ]; do
    kill -CONT "$2" || kill -0 "$3" || echo "$1 exit 137" >&3
    shift 3
  done
}

# inline ID TEXT runs shell text in this very process.
inline() {
  command eval "$2"
  echo "$1 exit $?" >&3
}
