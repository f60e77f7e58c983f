#!/bin/sh
# Debian made one cluster as it installed the package. Its version depends on the release.
set -eu
version=$(ls /etc/postgresql)
exec "/usr/lib/postgresql/$version/bin/postgres" -D "/etc/postgresql/$version/main" \
  -k /tmp -c hba_file=/etc/pg_hba.conf -c listen_addresses='*' -c port=5432 -c ssl=off -c fsync=off -c shared_buffers=16MB
