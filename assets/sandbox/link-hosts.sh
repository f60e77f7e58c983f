# shellcheck shell=dash
# link-hosts.sh BUSYBOX IP FOLDER NAME...: configures each host's network, from the file FOLDER/NAME/network.
set -e
busybox=$1 ip=$2 folder=$3
shift 3
for name; do
  "$busybox" nsenter -F "-n/run/netns/$name" "$ip" -batch "$folder/$name/network"
done
