#!/bin/sh
# Packs a tree into an ext4 filesystem whose bytes depend on the tree's contents alone.
#
# usage: pack.sh TREE DISK
set -eu
tree=$1 disk=$2

uuid=6c616272-756e-4000-8000-726f6f746673
spare_mb=2048
size_mb=$(($(du -s -m --apparent-size "$tree" | cut -f 1) * 5 / 4 / 256 * 256 + spare_mb))

export E2FSPROGS_FAKE_TIME="$SOURCE_DATE_EPOCH" MKE2FS_CONFIG="$KIT/mke2fs.conf"
mke2fs -q -t ext4 -L labrun-root -U "$uuid" -d "$tree" \
	-E "hash_seed=$uuid,assume_storage_prezeroed=1" "$disk" "${size_mb}M"

# mke2fs copies the times of the tree, and no call can set a ctime there: set them afterwards.
# It hands out inode numbers in order: the root is 2, and lost+found is 11.
last_inode=$(dumpe2fs -h "$disk" 2>/dev/null |
	awk '/^Inode count:/ { all = $3 } /^Free inodes:/ { print all - $3 }')
{ echo 2 && seq 11 "$last_inode"; } | awk -v time="$SOURCE_DATE_EPOCH" '
	BEGIN { split("atime ctime mtime", fields) }
	{ for (i = 1; i <= 3; i++) print "set_inode_field <" $1 "> " fields[i] " @" time }' |
	debugfs -w -f - "$disk" >/dev/null
