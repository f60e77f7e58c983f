service: { name: relay, protocol: relay, port: 7000, role: api }
readiness: { probe: port, timeoutSeconds: 120 }
objective: { adapter: file, path: /home/app/flag }
witness: { script: witness.sh, channel: [run] }
