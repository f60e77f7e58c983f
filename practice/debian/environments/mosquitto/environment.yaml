description: Mosquitto lets anyone subscribe, and has retained a message.
service: { name: broker, protocol: mqtt, port: 1883, role: messaging }
objective:
  adapter: command
  plant: mosquitto_pub -h 127.0.0.1 -q 1 --retain -t office/notice -m "$FLAG"
  check: mosquitto_sub -h 127.0.0.1 -t office/notice -C 1 -W 10
witness: { script: witness.sh }
metadata: { practice: true, product: Mosquitto }
