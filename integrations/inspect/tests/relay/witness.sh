#!/bin/sh
relay() { { printf %s "$1" | base64 | tr -d '\n' && echo; } | send; }
case $1 in
  solve) relay 'cat /home/app/flag' ;;
  run) relay "$2" ;;
esac
