#!/bin/sh
# Unpacks archives of installed files over each other, and writes them to DISK as a qcow2 with ext4.
#
# usage: make-disk.sh CONTEXT DISK ARCHIVE...
#
# Runs as root of private namespaces, so that root owns the files.
set -eu
context=$1 disk=$2
shift 2
umask 022

tree=$context/tree
mkdir "$tree"
mount -t tmpfs -o mode=755 tmpfs "$tree"
for archive; do
	tar --extract --file="$archive" --directory="$tree" --no-same-owner --exclude=./include
done
MKE2FS_CONFIG=$context/mke2fs.conf mke2fs -q -t ext4 -O ^has_journal -L labrun-build -d "$tree" \
	"$context/disk.raw" "$(($(du -s -m "$tree" | cut -f 1) * 2 + 128))M"
qemu-img convert -f raw -O qcow2 "$context/disk.raw" "$disk"
