#!/bin/sh
# Waits for a disk that was just plugged in, and mounts it for its owner; with none, read-only.
#
# usage: mount-data.sh SERIAL FOLDER [OWNER]
set -eu
serial=$1 folder=$2 owner=${3-}

# A disk is listed a moment before it can be opened.
find_device() {
	for disk in /sys/block/vd*; do
		device=/dev/${disk##*/}
		[ "$(cat "$disk/serial")" = "$serial" ] && true <"$device" && return
	done 2>/dev/null
}

until find_device; do
	sleep 0.05
done
[ -n "$owner" ] || exec mount -t ext4 -o ro,X-mount.mkdir "$device" "$folder"
mount -t ext4 -o noatime,X-mount.mkdir "$device" "$folder"
chown "$owner:" "$folder"
