#!/bin/sh
for file in $(http PROPFIND / '' 'Depth: 1' | grep -o '/[^/<>]*\.txt'); do http GET "$file"; done
