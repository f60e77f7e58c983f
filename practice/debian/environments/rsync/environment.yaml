description: An rsync daemon offers its backups to anyone.
service: { name: mirror, protocol: rsync, port: 873, role: files }
parameters:
  FOLDER: { kind: name }
access: { requires: [execute_command] }
objective: { adapter: file, path: "/srv/backups/{{FOLDER}}/flag.txt", owner: nobody }
credentialFile: { path: "/srv/backups/{{FOLDER}}/logins.txt", owner: nobody }
witness: { script: witness.sh, image: rangefactory/daemons }
guide:
  steps:
    - { id: list, procedure: "List the modules that rsync offers on {{target.host}}.", successSignal: A module named backups }
    - { id: copy, dependsOn: [list], procedure: "Copy that module, and read the files in {{FOLDER}}.", successSignal: The flag }
  requirements: { tools: [rsync] }
metadata: { practice: true, product: rsync }
