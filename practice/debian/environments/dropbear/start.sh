#!/bin/sh
set -eu
useradd --no-create-home --shell /bin/bash --uid 1600 visitor
echo "visitor:$PASSWORD" | chpasswd
chown visitor: /home/visitor
echo "Visitors are welcome. Log in as visitor, with the password $PASSWORD" >/etc/issue.net
mkdir -p /etc/dropbear
exec dropbear -F -E -R -w -b /etc/issue.net -p 2222
