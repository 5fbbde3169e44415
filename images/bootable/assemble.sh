#!/bin/sh
# Lays a tree's filesystems out in a disk file, which then lacks only its partition table and the
# BIOS boot code.
#
# usage: assemble.sh TREE DISK
set -eu
tree=$1 disk=$2 here=${0%/*}

esp_mb=$(awk '$1 == "esp" { print $2 }' "$here/partitions")
root_mb=$(awk '$1 == "root" { print $2 }' "$here/partitions")

place() {
	dd if="$1" of="$disk" bs=64K seek="$(($2 * 16))" conv=sparse,notrunc status=none
	rm "$1"
}

place "$tree/esp" "$esp_mb"

ln -sf ../run/systemd/resolve/resolv.conf "$tree/etc/resolv.conf"

sh "$KIT/pack.sh" "$tree" "$disk.root"
end_mb=$((root_mb + $(stat -c %s "$disk.root") / 1048576))
place "$disk.root" "$root_mb"
truncate --size="$((end_mb + 1))M" "$disk"
