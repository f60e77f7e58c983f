description: OpenSSH lets a courier in, with a password that is kept on another host.
service: { name: sshd, protocol: ssh, port: 22, role: management }
parameters:
  PASSWORD: { kind: password }
access: { requires: [execute_command], credential: { username: courier, secret: PASSWORD } }
objective: { adapter: file, path: /home/courier/flag.txt, owner: "1500:1500" }
credentialFile: { path: /home/courier/logins.txt, owner: "1500:1500" }
witness: { script: witness.sh, channel: [run], image: rangefactory/daemons }
guide:
  steps:
    - { id: enter, procedure: "Log in to {{target.host}} with ssh, as the courier.", successSignal: A shell }
    - { id: read, dependsOn: [enter], scope: target, procedure: Read flag.txt in the home folder., successSignal: The flag }
  requirements: { tools: [ssh], authentication: credential }
metadata: { practice: true, product: OpenSSH }
