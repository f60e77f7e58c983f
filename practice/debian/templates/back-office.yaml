name: back-office
description: For the Debian services. A login is found on a public service, and opens the only host that reaches the data.
zones:
  - { name: outside, description: Where the workstation is. }
  - { name: dmz, description: Services that face the outside. }
  - { name: data, description: Records and storage. }
workstation: { zone: outside, image: rangefactory/workstation }
policy:
  - { from: workstation, to: dmz }
  - { from: bastion, to: data }
slots:
  - { name: site, zone: dmz }
  - { name: bastion, zone: dmz, dependsOn: [site], requiredAssets: [account] }
  - { name: store, zone: data, dependsOn: [bastion] }
assets:
  - { name: account, owner: bastion, location: site }
  - { name: store-login, owner: store, location: bastion }
