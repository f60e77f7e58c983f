# shellcheck shell=dash
# PID 1 of a host, until one call of these functions arrives on standard input. It starts in the folder of the pipes,
# after become.sh.

# serve LOG, then the arguments of become
serve() {
  exec </dev/null >"$1" 2>&1
  shift
  become "$@"
}

# Stays as an init: passes signals on to the service, reaps orphans, and exits with the service's status.
serve_under_init() {
  serve "$@" &
  service=$!
  exec </dev/null >/dev/null 2>&1
  cd / || exit
  for signal in HUP INT QUIT TERM USR1 USR2 WINCH; do
    # shellcheck disable=SC2064
    trap "signalled=yes; kill -$signal $service" "$signal"
  done
  while :; do
    signalled=
    wait "$service"
    status=$?
    [ -n "$signalled" ] || exit "$status"
  done
}

# For a host with no service. Listing jobs reaps orphans.
idle() {
  exec >/dev/null 2>&1
  cd / || exit
  while :; do
    # shellcheck disable=SC3045
    read -r -t 1 _
    jobs
  done
}

echo ready
