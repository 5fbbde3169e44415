#!/bin/sh
# Packs a tree into a squashfs, TREE/packed/disk. Beside it go vmlinuz, initramfs and contents.
#
# usage: prepack.sh TREE
set -eu
tree=$1 here=${0%/*}

# The VM's image was checked to have one kernel, and this tree has that kernel or its sibling.
release=$(cd "$tree/boot" && echo vmlinuz-*)
release=${release#vmlinuz-}
rm -f "$tree"/boot/initrd.img-*
mkdir "$tree/packed"
chroot "$tree" cp "/boot/vmlinuz-$release" /packed/vmlinuz
chroot "$tree" sh -s "$release" <"$here/list-contents.sh" >"$tree/packed/contents"

chroot "$tree" sh -c "$(cat "$here/make-initramfs.sh")" sh "$release" /packed
# The tree has no devices, so a redirection has made a plain file of this one.
rm -f "$tree/dev/null"
# The tree's own mksquashfs, so that the lock pins it. It takes its times from SOURCE_DATE_EPOCH.
# Every kernel with squashfs can read gzip.
chroot "$tree" mksquashfs / /packed/disk -quiet -no-progress -no-xattrs -exit-on-error \
	-comp gzip -Xcompression-level 4 -e /packed
# Nothing else need come out of a VM that has installed the tree.
find "$tree" -mindepth 1 -maxdepth 1 ! -name packed -exec rm -r {} +
