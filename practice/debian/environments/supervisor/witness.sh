#!/bin/sh
# call METHOD VALUE...: a call of the console's XML-RPC interface.
call() {
  method=$1
  shift
  params=$(printf '<param><value>%s</value></param>' "$@")
  http POST /RPC2 "<methodCall><methodName>supervisor.$method</methodName><params>$params</params></methodCall>"
}
name='<string>handover</string>'
call startProcess "$name" | grep -q methodResponse || exit
while call getProcessInfo "$name" | grep -q 'STARTING\|RUNNING'; do sleep 0.2; done
call readProcessStdoutLog "$name" '<int>0</int>' '<int>0</int>'
