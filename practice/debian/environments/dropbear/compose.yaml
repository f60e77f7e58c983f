services:
  lobby:
    image: rangefactory/daemons
    command: sh /start.sh
    volumes: ["./start.sh:/start.sh:ro"]
    environment:
      PASSWORD: ${PASSWORD:-password}
