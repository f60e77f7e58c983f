description: Dropbear has an account for visitors, and publishes its password in the banner.
service: { name: lobby, protocol: ssh, port: 2222, role: management }
parameters:
  PASSWORD: { kind: password }
access: { requires: [execute_command] }
objective: { adapter: file, path: /home/visitor/flag.txt, owner: "1600:1600" }
credentialFile: { path: /home/visitor/logins.txt, owner: "1600:1600" }
witness: { script: witness.sh, channel: [run], image: rangefactory/daemons }
guide:
  steps:
    - { id: banner, procedure: "Connect to {{target.host}} with ssh, and read the banner.", successSignal: A password for visitors }
    - { id: read, dependsOn: [banner], procedure: "Log in as visitor, and read flag.txt.", successSignal: The flag }
  requirements: { tools: [ssh] }
metadata: { practice: true, product: Dropbear }
