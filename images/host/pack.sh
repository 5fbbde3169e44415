#!/bin/sh
# Packs a tree into a squashfs, DISK. Beside it go DISK.vmlinuz, DISK.initramfs and DISK.contents.
#
# usage: pack.sh TREE DISK
set -eu
tree=$1 disk=$2 here=${0%/*}

# The VM's image was checked to have one kernel, and this tree has that kernel or its sibling.
release=$(cd "$tree/boot" && echo vmlinuz-*)
release=${release#vmlinuz-}
rm -f "$tree"/boot/initrd.img-*
cp "$tree/boot/vmlinuz-$release" "$disk.vmlinuz"
chroot "$tree" sh -s "$release" <"$here/list-contents.sh" >"$disk.contents"

mkdir "$tree/packed"
chroot "$tree" sh -c "$(cat "$here/make-initramfs.sh")" sh "$release" /packed
# The tree has no devices, so a redirection has made a plain file of this one.
rm -f "$tree/dev/null"
# The tree's own mksquashfs, so that the lock pins it. It takes its times from SOURCE_DATE_EPOCH.
# Every kernel with squashfs can read gzip.
chroot "$tree" mksquashfs / /packed/disk -quiet -no-progress -no-xattrs -exit-on-error \
	-comp gzip -Xcompression-level 4 -e /packed
cp "$tree/packed/initramfs" "$disk.initramfs"
cp "$tree/packed/disk" "$disk"
