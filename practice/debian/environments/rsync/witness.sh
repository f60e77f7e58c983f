#!/bin/sh
foothold "copy=\$(mktemp -d) && rsync -r rsync://$TARGET_HOST:$TARGET_PORT/backups/ \$copy && cat \$copy/*/*; rm -r \$copy"
