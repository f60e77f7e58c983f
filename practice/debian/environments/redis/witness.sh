#!/bin/sh
printf 'GET prize\r\nQUIT\r\n' | send
