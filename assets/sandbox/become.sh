# shellcheck shell=dash
# The last step of every command and service. $busybox is set before this text.
# shellcheck disable=SC2154,SC2034
umask 022
# The kernel's default, in place of what the runtime was given.
{ echo 50000 >/proc/self/timerslack_ns; } 2>/dev/null
# Where this shell has its own setsid, using it saves starting a program.
launcher=$busybox
# shellcheck disable=SC2123
PATH=/nonexistent
! command -v setsid >/dev/null || launcher=

# become FOLDER SEARCH_PATH PROGRAM BEFORE ARGUMENT...
# BEFORE is shell text that sets limits and variables, and execs what follows it.
become() {
  cd "$1" || exit 126
  local name="$3" program="$3" before="$4" folder IFS=:
  case $program in
    */*) ;;
    *) for folder in $2; do
         [ -f "$folder/$3" ] && [ -x "$folder/$3" ] && program="$folder/$3" && break
       done ;;
  esac
  case $program in */*) ;; *) echo "$program: command not found" >&2; exit 127 ;; esac
  shift 4
  unset HOME LC_ALL OLDPWD PATH PWD SHLVL
  eval "$before \"\$program\" \"\$@\""
}
