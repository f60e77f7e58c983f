services:
  db:
    image: rangefactory/postgresql
    user: postgres
    command: sh /start.sh
    volumes: ["./start.sh:/start.sh:ro", "./pg_hba.conf:/etc/pg_hba.conf:ro"]
    environment:
      PASSWORD: ${PASSWORD:-password}
      PGHOST: /tmp
