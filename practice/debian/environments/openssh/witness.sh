#!/bin/bash
# ssh takes a password only from a terminal, or from a program that it is told to ask.
run() {
  foothold "ask=\$(mktemp); printf '#!/bin/sh\nprintenv SECRET\n' >\$ask; chmod +x \$ask
    SECRET=${CREDENTIAL_SECRET@Q} SSH_ASKPASS=\$ask SSH_ASKPASS_REQUIRE=force ssh -n \
      -o StrictHostKeyChecking=accept-new -o NumberOfPasswordPrompts=1 -l ${CREDENTIAL_USERNAME@Q} $TARGET_HOST ${1@Q}
    rm \$ask"
}
case $1 in
  solve) run 'cat ./*.txt' ;;
  run) run "$2" ;;
esac
