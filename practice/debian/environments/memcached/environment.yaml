description: memcached asks for no password, and lists its keys.
service: { name: cache, protocol: memcached, port: 11211, role: database }
objective:
  adapter: command
  plant: printf 'set prize 0 0 %s\r\n%s\r\nquit\r\n' "${#FLAG}" "$FLAG" | nc 127.0.0.1 11211
  check: printf 'get prize\r\nquit\r\n' | nc 127.0.0.1 11211
witness: { script: witness.sh }
metadata: { practice: true, product: memcached }
