name: jump-hosts
description: For the Debian services. Three zones in a row, each reached only from a foothold in the one before.
zones:
  - { name: outside, description: Where the workstation is. }
  - { name: dmz, description: Services that face the outside. }
  - { name: office, description: Internal machines. }
  - { name: data, description: Records and storage. }
workstation: { zone: outside, image: rangefactory/workstation }
policy:
  - { from: workstation, to: dmz }
  - { from: dmz, to: office }
  - { from: office, to: data }
slots:
  - { name: entry, zone: dmz }
  - { name: pivot, zone: office, dependsOn: [entry] }
  - { name: store, zone: data, dependsOn: [pivot] }
assets:
  - { name: pivot-login, owner: pivot, location: entry }
  - { name: store-login, owner: store, location: pivot }
