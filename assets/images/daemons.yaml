# Nine of the ten Debian services, and the clients with which one reaches the next.
packages:
  - dropbear-bin
  - libcap2-bin
  - iputils-ping
  - lighttpd
  - lighttpd-mod-webdav
  - memcached
  - mosquitto
  - mosquitto-clients
  - netcat-openbsd
  - nginx-light
  - openssh-client
  - openssh-server
  - redis-server
  - rsync
  - supervisor
# As on the workstation.
finish: setcap cap_net_raw=p /usr/bin/ping
