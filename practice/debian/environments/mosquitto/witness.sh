#!/bin/sh
# MQTT 3.1.1 by hand, since few footholds have a client: CONNECT, SUBSCRIBE to every topic, DISCONNECT.
{
  printf '\020\014\000\004MQTT\004\002\000\074\000\000'
  printf '\202\006\000\001\000\001#\000'
  printf '\340\000'
} | send | tr -c ' -~' '\n'
