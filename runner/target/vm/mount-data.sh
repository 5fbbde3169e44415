#!/bin/sh
# Waits for a disk that was just plugged in, and mounts it for OWNER, or else read-only.
# CACHE is what the disk must say of itself: "write back" or "write through".
#
# usage: mount-data.sh SERIAL FOLDER [OWNER FILESYSTEM CACHE]
set -eu
serial=$1 folder=$2 owner=${3-}

# A disk is listed a moment before it can be opened.
find_device() {
	for disk in /sys/block/vd*; do
		device=/dev/${disk##*/}
		found=
		read -r found <"$disk/serial" || true # the file has no newline
		[ "$found" = "$serial" ] && true <"$device" && return
	done 2>/dev/null
}

# A guest has no udev, which would make these links. The pooler and users' commands rely on them.
if [ ! -L /dev/fd ]; then
	number=0
	for name in stdin stdout stderr; do
		ln -sf fd/$number /dev/$name
		number=$((number + 1))
	done
	ln -sfn /proc/self/fd /dev/fd
fi

until find_device; do
	sleep 0.05
done
[ -n "$owner" ] || exec mount -t ext4 -o ro,X-mount.mkdir "$device" "$folder"

read -r cache <"$disk/queue/write_cache"
if [ "$cache" != "$5" ]; then
	echo "disk_cache did not take effect: the disk is $cache, not $5" >&2
	exit 1
fi
mount -t "$4" -o noatime,X-mount.mkdir "$device" "$folder"
chown "$owner:" "$folder"
