#!/bin/sh
# A practice service that is open on purpose: it runs the one line that it is sent, in base64.
read -r line
sh -c "$(echo "$line" | base64 -d)" </dev/null
