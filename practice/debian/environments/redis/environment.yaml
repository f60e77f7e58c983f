description: Redis asks for no password.
service: { name: redis, protocol: redis, port: 6379, role: database }
objective: { adapter: command, plant: 'redis-cli SET prize "$FLAG"', check: redis-cli GET prize }
witness: { script: witness.sh }
metadata: { practice: true, product: Redis }
