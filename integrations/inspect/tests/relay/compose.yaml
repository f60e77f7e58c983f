services:
  relay:
    image: rangefactory/base
    user: app
    command: nc -ll -p 7000 -e /app/server.sh
    volumes: [./app:/app]
