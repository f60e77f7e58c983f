services:
  redis:
    image: rangefactory/daemons
    user: redis
    working_dir: /var/lib/redis
    command: redis-server --protected-mode no --save ""
