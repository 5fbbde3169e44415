#!/bin/sh
# Runs a compile step inside the toolchain, and packs what it installed.
#
# usage: enter.sh TOOLCHAIN CONTEXT CCACHE CC SOURCE KEPT SERVER PREFIX SCRIPT ARGUMENT...
#
# Runs as root of private namespaces with no network, where the tree lives in memory. KEPT is empty,
# or a folder of keep-tree.sh to compile in, in place of a copy of SOURCE. SERVER is empty, or an
# archive of PostgreSQL to unpack at PREFIX first. Leaves in CONTEXT the files of pack-layer.sh, and
# the name of the compiler CC. Exit code 65 blames the source.
set -eu
toolchain=$1 context=$2 ccache=$3 cc=$4 source=$5 kept=$6 server=$7 prefix=$8 script=$9
shift 9
umask 022

tree=$context/tree
mkdir "$tree"
mount -t tmpfs -o mode=755 tmpfs "$tree"
tar --extract --file="$toolchain" --directory="$tree" --no-same-owner
mkdir -p "$tree$prefix" "$tree/ccache"
[ -z "$server" ] || tar --extract --file="$server" --directory="$tree$prefix" --no-same-owner
if [ -n "$kept" ]; then
	for folder in source source.build; do
		mount --bind -o X-mount.mkdir "$kept/$folder" "$tree/$folder"
	done
else
	cp -R --preserve=timestamps "$source" "$tree/source"
fi
cp "$context/$script" "$tree/"
for device in null zero urandom; do
	touch "$tree/dev/$device"
	mount --bind "/dev/$device" "$tree/dev/$device"
done
mount --bind "$ccache" "$tree/ccache"
mount -t proc proc "$tree/proc"
hostname labrun

chroot "$tree" sh -c "$cc --version" | head -n 1 >"$context/compiler"
# ccache does not start without a home folder, and the toolchain has no users to look one up for.
chroot "$tree" env PATH="/usr/lib/ccache:$PATH" HOME=/root CCACHE_DIR=/ccache \
	CCACHE_COMPILERCHECK=content sh "/$script" /source /installed "$@" || exit 65
sh "$context/pack-layer.sh" "$tree/installed" "$prefix" "$context"
