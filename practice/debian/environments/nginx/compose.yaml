services:
  web:
    image: rangefactory/daemons
    command: nginx
    volumes: ["./nginx.conf:/etc/nginx/nginx.conf:ro"]
