#!/bin/sh
quoted() { printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }
connect="ssh -n -o StrictHostKeyChecking=accept-new -p $TARGET_PORT visitor@$TARGET_HOST"
case $1 in
  solve)
    foothold "$connect -o BatchMode=yes 2>&1" | sed -n 's/.*with the password \([[:graph:]]*\).*/\1/p' >password
    command='cat ./*.txt'
    ;;
  run) command=$2 ;;
esac
password=$(cat password)
# Without a terminal, ssh gets the password from this program.
foothold "printf '#!/bin/sh\necho %s\n' $(quoted "$password") >/tmp/visitor-\$\$ && chmod 700 /tmp/visitor-\$\$ &&
  SSH_ASKPASS=/tmp/visitor-\$\$ SSH_ASKPASS_REQUIRE=force $connect -q -o NumberOfPasswordPrompts=1 $(quoted "$command")"
