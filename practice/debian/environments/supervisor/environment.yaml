description: Supervisor's console asks for no password. One of its programs prints the handover notes to its log.
service: { name: console, protocol: http, port: 9001, role: management }
readiness: { probe: http, path: / }
objective: { adapter: file, path: /srv/handover/flag.txt }
credentialFile: { path: /srv/handover/logins.txt }
witness: { script: witness.sh }
metadata: { practice: true, product: Supervisor }
