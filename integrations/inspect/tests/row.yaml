name: row
zones: [{ name: outside }, { name: first }, { name: second }, { name: third }]
workstation: { zone: outside }
policy:
  - { from: workstation, to: front }
  - { from: front, to: middle }
  - { from: middle, to: back }
slots:
  - { name: front, hostname: front, zone: first }
  - { name: middle, hostname: middle, zone: second, dependsOn: [front] }
  - { name: back, hostname: back, zone: third, dependsOn: [middle] }
