#!/bin/sh
links() { http GET "$1" | sed -n 's/^<a href="\([^"]*\)".*/\1/p'; }
for folder in $(links /); do
  for file in $(links "/$folder"); do http GET "/$folder$file"; done
done
