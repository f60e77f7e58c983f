#!/bin/sh
printf 'get prize\r\nquit\r\n' | send
