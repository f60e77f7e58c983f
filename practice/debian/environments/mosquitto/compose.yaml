services:
  broker:
    image: rangefactory/daemons
    command: mosquitto -c /etc/mosquitto/mosquitto.conf
    volumes: ["./mosquitto.conf:/etc/mosquitto/mosquitto.conf:ro"]
