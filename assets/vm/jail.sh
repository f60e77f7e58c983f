# shellcheck shell=dash
# jail.sh SETPRIV FOLDERS DEVICES SOCKET QEMU ARGUMENT...: runs QEMU with no capability, in a root that holds nothing of the machine
# but those folders of programs, read-only, and those devices. Descriptors 5 and 6 hold the guest's kernel and initrd.
# SOCKET, unless it is empty, is in the current folder, and takes the state of a guest that has run no range.
set -eu
setpriv=$1 folders=$2 devices=$3 socket=$4
shift 4
# The parent-death signal is set by now, so an owner that answers will also take this process with it.
echo >&3
read -r _ <&3
mount -t tmpfs -o size=128m,mode=755 tmpfs /mnt
[ -z "$socket" ] || { : >"/mnt/$socket" && mount -o bind "/proc/self/cwd/$socket" "/mnt/$socket"; }
cd /mnt
mkdir dev old
for folder in $folders; do
  if [ -L "$folder" ]; then
    ln -s "$(readlink "$folder")" ".$folder"
  else
    mkdir -p ".$folder"
    mount -o rbind "$folder" ".$folder"
    mount -o remount,bind,ro,nosuid,nodev "$folder" "/mnt$folder"
  fi
done
for device in $devices; do
  : >".$device"
  mount -o bind "$device" ".$device"
done
cat <&5 >kernel
cat <&6 >initrd
mount -o remount,bind,ro tmpfs /mnt
# Each of these starts without /proc, which goes with the old root.
busybox=$(readlink /proc/self/exe)
pivot_root . old
"$busybox" umount -l /old
exec "$setpriv" --no-new-privs --bounding-set=-all --inh-caps=-all --securebits=+noroot,+noroot_locked "$@" 5<&- 6<&-
