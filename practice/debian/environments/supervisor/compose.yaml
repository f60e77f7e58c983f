services:
  console:
    image: rangefactory/daemons
    command: supervisord -c /etc/supervisor/supervisord.conf
    volumes: ["./supervisord.conf:/etc/supervisor/supervisord.conf:ro"]
