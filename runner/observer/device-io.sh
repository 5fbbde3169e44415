#!/bin/sh
# Prints the counts of the disk that holds FOLDER, as names and values. It prints nothing for a
# filesystem without one block device, such as tmpfs, btrfs or ZFS.
#
# usage: device-io.sh FOLDER
number=$(stat -c %d "$1") || exit
device=/sys/dev/block/$((number >> 8 & 0xfff)):$((number & 0xff | number >> 12 & 0xfff00))
# Only a whole disk counts its flushes, and only from Linux 5.5 on.
[ ! -e "$device/partition" ] || device=$device/..
[ ! -r "$device/stat" ] || awk '{
	printf "disk_reads %.0f\ndisk_read_bytes %.0f\ndisk_read_us %.0f\n", $1, 512 * $3, 1000 * $4
	printf "disk_writes %.0f\ndisk_write_bytes %.0f\ndisk_write_us %.0f\n", $5, 512 * $7, 1000 * $8
	if (NF >= 17)
		printf "disk_flushes %.0f\ndisk_flush_us %.0f\n", $16, 1000 * $17
}' "$device/stat"
