services:
  cache:
    image: rangefactory/daemons
    user: memcache
    command: memcached --threads 1 --memory-limit 16
