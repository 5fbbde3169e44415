#!/bin/sh
# Runs compile.sh inside the toolchain, and packs what it installed.
#
# usage: enter.sh KIT TOOLCHAIN SOURCE PREFIX CONFIGURE_ARGUMENT...
#
# Runs as root of private namespaces with no network, where the tree lives in memory. Leaves
# KIT/disk.raw, and KIT/files with the checksum of each file on it. Exit code 65 blames the source.
set -eu
kit=$1 toolchain=$2 source=$3 prefix=$4
shift 4
umask 022

tree=$kit/tree
mkdir "$tree"
mount -t tmpfs -o mode=755 tmpfs "$tree"
tar --extract --file="$toolchain" --directory="$tree" --no-same-owner
cp -R --preserve=timestamps "$source" "$tree/source"
cp "$kit/compile.sh" "$tree/"
for device in null zero urandom; do
	touch "$tree/dev/$device"
	mount --bind "/dev/$device" "$tree/dev/$device"
done
mount -t proc proc "$tree/proc"
hostname labrun

chroot "$tree" sh /compile.sh /source /installed --prefix="$prefix" "$@" || exit 65

cd "$tree/installed$prefix"
rm -rf include
find . -type f -print0 | sort -z | xargs -0 sha256sum >"$kit/files"
MKE2FS_CONFIG=$kit/mke2fs.conf mke2fs -q -t ext4 -O ^has_journal -L labrun-build -d . \
	"$kit/disk.raw" "$(($(du -s -m . | cut -f 1) * 2 + 128))M"
