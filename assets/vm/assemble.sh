# shellcheck shell=dash
# assemble.sh FOLDER TAR MKSQUASHFS INIT MODULES NODE LIBRARY...: makes FOLDER/kernel, initrd and root.squashfs from Debian's
# packages in FOLDER/root.tar. BusyBox's shell runs it, and has the other programs built in.
set -eu
folder=$1 tar=$2 mksquashfs=$3 init=$4 modules=$5 node=$6
shift 6
cd "$folder"
umask 022
mkdir root start
"$tar" -xof root.tar -C root --exclude './dev/*'
mv root/boot/vmlinuz-* kernel
tree=$(find root -type d -path '*lib/modules/*' -name kernel -prune)

# The guest loads no module after it has started, so the first file system holds them all, each after those that it needs.
add_module() {
  local file needed
  [ ! -e "start/$1.ko" ] || return 0
  file=$(find "$tree" -name "$(echo "$1" | tr _ '?').ko*")
  # It is built into the kernel.
  [ -n "$file" ] || return 0
  case $file in *.xz) xzcat "$file" ;; *) cat "$file" ;; esac >"start/$1.ko"
  for needed in $(strings "start/$1.ko" | sed -n 's/^depends=//p' | tr ,- ' _'); do add_module "$needed"; done
  echo "$1" >>start/modules
}
for module in $modules; do add_module "$module"; done
cp "$(find root/bin root/usr/bin -name busybox -type f | head -n 1)" start/busybox
printf '#!/busybox sh\n%s' "$init" >start/init
chmod 755 start/init
(cd start && find . | sort | cpio -o -H newc -R 0:0 2>/dev/null) >initrd

cp "$node" root/usr/bin/node
for library; do
  [ -e "root$library" ] || [ -L "root$library" ] || { mkdir -p "root${library%/*}" && cp "$library" "root$library"; }
done
rm -rf "${tree%/*}" root/boot root/usr/share/doc root/usr/share/man root/usr/share/locale root/var root/etc/apt
mkdir -p root/dev root/proc root/sys root/run root/tmp root/var root/guest root/images
ln -s /run root/var/run
"$mksquashfs" root root.squashfs -all-root -no-xattrs -noI -noD -noF -noX -mkfs-time 0 -all-time 0 -quiet -no-progress
rm -rf root start root.tar
