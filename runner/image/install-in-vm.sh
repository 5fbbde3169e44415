#!/bin/sh
# Installs a tree of another architecture in an emulated VM, so that this machine needs no binfmt.
#
# usage: install-in-vm.sh TREE DISK QEMU ARGUMENT...
#
# TREE has the essential packages unpacked, and all packages in apt's cache. The VM boots the
# image's own kernel, so the lock pins all that runs there. A copy of TREE is its initramfs, with
# vm-init.sh as init. The temporary file DISK carries an archive in, and the finished tree out.
set -eu
tree=$1 disk=$2
shift 2
work=${tree%/*} debs=var/cache/apt/archives

mkdir "$work/kit" "$work/kernel" "$work/boot" "$work/boot/modules"
tar -c -C "$KIT" --exclude=./work --exclude=./kernel.deb --exclude=./kernel-tree . |
	tar -x -C "$work/kit"
if [ -e "$KIT/kernel-tree" ]; then
	mkdir "$work/kit/kernel-tree"
	tar -c -C "$KIT/kernel-tree" --dereference --files-from="$KIT/kernel-files" |
		tar -x -C "$work/kit/kernel-tree" --no-same-owner
fi
echo "$CUSTOMIZE $SOURCE_DATE_EPOCH $(date +%s)" >"$work/kit/settings"

for deb in "$KIT/kernel.deb" "$tree/$debs"/linux-*.deb; do
	[ ! -e "$deb" ] || dpkg-deb --extract "$deb" "$work/kernel"
done
find_in_kernel() {
	find "$work/kernel" "$work/kit" -path "$work/kit/files" -prune -o -type f \( "$@" \) -print | sort
}
kernel=$(find_in_kernel -name 'vmlinuz*' -o -name Image -o -name bzImage | head -n 1)
if [ -z "$kernel" ]; then
	echo "E: none of the packages has a kernel; name a linux-image package in the recipe's 'kernel'"
	exit 1
fi
cp "$kernel" "$work/vmlinuz"
find_in_kernel -name 'virtio*.ko*' -o -name modules.builtin | xargs -r cp -t "$work/boot/modules"
rm -r "$work/kernel"

install -m 755 "$KIT/vm-init.sh" "$work/boot/init"
for folder in "$tree" "$work/boot"; do
	(cd "$folder" && find . -path "./$debs" -prune -o -print | cpio --create --quiet --format=newc)
done >"$work/initramfs"

tar -c -f "$disk" -C "$work" --numeric-owner kit tree
rm -r "$tree" "$work/kit"
# The VM holds the packages and the tree at once. It takes only the memory that it touches.
megabytes=$(($(stat -c %s "$disk") * 3 / 1048576 + 2048))
truncate --size="${megabytes}M" "$disk"

# It has one CPU, since emulated CPUs wait for each other whenever a process starts or ends. It ends
# when its init does, by a panic that is no news.
"$@" -m "$megabytes" -nodefaults -no-user-config -display none -no-reboot -serial stdio \
	-kernel "$work/vmlinuz" -initrd "$work/initramfs" \
	-drive if=none,id=disk,format=raw,cache=unsafe,file=/dev/fd/3 -device virtio-blk-pci,drive=disk \
	3<>"$disk" </dev/null | sed -u '/Attempted to kill init/,$d'

rm "$work/initramfs"
tar -x -f "$disk" -C "$work" --numeric-owner --xattrs --xattrs-include='*' finished tree || {
	echo "E: the VM that installs the packages ended before it had finished"
	exit 1
}
rm "$disk"
