services:
  mirror:
    image: rangefactory/daemons
    command: rsync --daemon --no-detach
    volumes: ["./rsyncd.conf:/etc/rsyncd.conf:ro"]
