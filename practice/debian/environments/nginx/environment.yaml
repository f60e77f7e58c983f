description: nginx lists a shared folder, in which somebody keeps their logins.
service: { name: web, protocol: http, port: 80, role: web }
readiness: { probe: http, path: / }
parameters:
  FOLDER: { kind: name }
objective: { adapter: file, path: "/srv/share/{{FOLDER}}/flag.txt", owner: www-data }
credentialFile: { path: "/srv/share/{{FOLDER}}/logins.txt", owner: www-data }
witness: { script: witness.sh }
metadata: { practice: true, product: nginx }
