# shellcheck shell=bash
# podman.sh LAYOUT FOLDER CGROUP [NAME OPTIONS]...: starts probe.sh under Podman in a container for each NAME, runs it there
# as a command too, and leaves the output in FOLDER/NAME. It needs private network, mount and PID namespaces.
set -euo pipefail
layout=$1 folder=$2 cgroup=$3
shift 3
# Podman keeps locks and caches under these, wherever its storage is. Its DNS server must know no other.
for path in /run /dev/shm /var/lib; do mount -t tmpfs tmpfs $path; done
echo 'nameserver 127.0.0.1' >/run/resolv.conf
[ ! -e /etc/resolv.conf ] || mount --bind /run/resolv.conf /etc/resolv.conf
ip link set lo up
printf '[network]\nnetwork_backend="netavark"\n' >/run/containers.conf
export CONTAINERS_CONF=/run/containers.conf
podman() {
  command podman --network-config-dir=/run/networks --runtime=runc --storage-driver=overlay --cgroup-manager=cgroupfs \
    --events-backend=none "$@"
}

# The path becomes the image's name, which a cache's path may not be fit for.
mkdir /run/probed
mount --bind "$layout" /run/probed
image=$(podman pull --quiet oci:/run/probed)
podman network create --subnet=10.77.0.0/24 shop
cd "$folder"
# Where Podman's defaults are not Docker's, it is given Docker's.
like_docker=(--sysctl=net.ipv4.ip_unprivileged_port_start=0 '--sysctl=net.ipv4.ping_group_range=0 65535'
  '--cap-add=NET_RAW,MKNOD,AUDIT_WRITE' --read-only-tmpfs=false --http-proxy=false)
names=()
while [ $# -gt 0 ]; do
  read -ra options <<<"$2"
  podman run --detach --name="$1" --hostname="$1" --network=shop --cgroup-parent="/$cgroup" "${like_docker[@]}" \
    "${options[@]}" "$image" bash /probe.sh service
  names+=("$1")
  shift 2
done
for name in "${names[@]}"; do
  # A container that is restarting takes no command.
  for _ in {1..100}; do
    if podman exec "$name" bash /probe.sh command >output; then break; fi
    sleep 0.2
  done
  mv output "$name"
done
