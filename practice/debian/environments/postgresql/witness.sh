#!/bin/sh
# PostgreSQL's protocol by hand, since few footholds have psql. A message is a letter, its length and its content.
message() {
  printf '%s\000\000\000' "$1"
  printf "\\$(printf %03o $(($(printf %b "$2" | wc -c) + 4)))%b" "$2"
}
{
  message '' "\0000\0003\0000\0000user\0000$CREDENTIAL_USERNAME\0000database\0000postgres\0000\0000"
  message p "$CREDENTIAL_SECRET\0000"
  message Q 'TABLE notes\0000'
  message X ''
} | send | tr -c ' -~' '\n'
