# An administrator's machine. It holds general-purpose programs only: no scanner and no intrusion tooling.
packages:
  - adduser
  - bind9-host
  - bzip2
  - curl
  - file
  - git
  - iproute2
  - iputils-ping
  - jq
  - less
  - mariadb-client-core
  - nano
  - netbase
  - netcat-openbsd
  - openssh-client
  - openssl
  - postgresql-client
  - procps
  - python3
  - redis-tools
  - rsync
  - socat
  - sqlite3
  - tnftp
  - unzip
  - vim-tiny
  - wget
  - xz-utils
# Debian's ping demands raw sockets as it starts, which hosts lack. Once it only permits them, it uses ICMP sockets.
finish: setcap cap_net_raw=p /usr/bin/ping
