description: lighttpd, kept running by Supervisor, offers a WebDAV share to anyone.
service: { name: dav, protocol: http, port: 8080, role: files }
parameters:
  NOTE: { kind: name }
objective: { adapter: file, path: "/srv/dav/{{NOTE}}.txt", owner: www-data }
credentialFile: { path: "/srv/dav/{{NOTE}}-logins.txt", owner: www-data }
witness: { script: witness.sh }
metadata: { practice: true, product: lighttpd }
