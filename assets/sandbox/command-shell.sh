# shellcheck shell=dash
# A command shell runs one command at a time on a host. It is outside the host's PID namespace, where nothing on the host
# can see or signal it, and its children are born inside. It starts in the folder of the pipes, after become.sh.
#
# A child holds this shell's pipes for a moment, and from out here a signal could reach other hosts. So this shell runs
# nothing that it reads: a line on standard input only makes it fork, and the child reads a call of `run` from descriptor 4.
exec 3>&1 >/dev/null 2>&1

# run TEXT IN OUT ERR, then the arguments of become. Unless TEXT is empty, it and a line's end are the input.
run() {
  if [ -z "$1" ]; then
    exec <"${2:-/dev/null}"
  else
    exec <<END
$1
END
  fi
  exec >"$3" 2>"$4"
  echo started >&3
  exec 3>&- 4<&-
  shift 4
  # When memory runs out, the kernel should choose a command, and spare the service and this shell.
  echo 500 2>/dev/null >/proc/self/oom_score_adj
  become "$@"
}

echo ready >&3
while read -r _; do
  # Under `command`, a failed fork is a status, not the end of this shell.
  command eval '(. /proc/self/fd/4)'
  echo "exit $?" >&3
done
