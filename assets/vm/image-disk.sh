# shellcheck shell=dash
# image-disk.sh UNSHARE MKSQUASHFS FIRST_ID ID_COUNT ROOT DISK: packs an unpacked image as a disk, on which its ids start at
# FIRST_ID. mksquashfs cannot shift ids, so it reads the files from a user namespace in which they are shifted.
set -eu
unshare=$1 mksquashfs=$2 first=$3 count=$4 root=$5 disk=$6
# shellcheck disable=SC2016
"$unshare" --user --keep-caps "$(readlink /proc/$$/exe)" sh -c \
  'until read -r _ </proc/self/gid_map; do usleep 2000; done; exec "$@"' sh \
  "$mksquashfs" "$root" "$disk" -noappend -noI -noD -noF -noX -quiet -no-progress -exit-on-error &
until [ "$(readlink "/proc/$!/ns/user")" != "$(readlink /proc/$$/ns/user)" ]; do usleep 2000; done
echo "$first 0 $count" >"/proc/$!/uid_map"
echo "$first 0 $count" >"/proc/$!/gid_map"
wait $!
chmod 644 "$disk"
