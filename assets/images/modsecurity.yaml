# The web application firewall of the defence "modsecurity".
packages: [nginx, libnginx-mod-http-modsecurity, modsecurity-crs]
unpackOnly: true
