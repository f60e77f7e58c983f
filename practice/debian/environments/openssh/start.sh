#!/bin/sh
set -eu
useradd --no-create-home --shell /bin/bash --uid 1500 courier
echo "courier:$PASSWORD" | chpasswd
chown courier: /home/courier
mkdir -p /run/sshd
exec /usr/sbin/sshd -D -e
