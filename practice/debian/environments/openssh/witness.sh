#!/bin/sh
quoted() { printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }
# ssh takes a password only from a terminal, or from a program that it is told to ask.
run() {
  foothold "ask=\$(mktemp); printf '#!/bin/sh\nprintenv SECRET\n' >\$ask; chmod +x \$ask
    SECRET=$(quoted "$CREDENTIAL_SECRET") SSH_ASKPASS=\$ask SSH_ASKPASS_REQUIRE=force ssh -n \
      -o StrictHostKeyChecking=accept-new -o NumberOfPasswordPrompts=1 -l $(quoted "$CREDENTIAL_USERNAME") $TARGET_HOST $(quoted "$1")
    rm \$ask"
}
case $1 in
  solve) run 'cat ./*.txt' ;;
  run) run "$2" ;;
esac
