#!/bin/sh
# Copies a folder out of a qcow2 disk with one ext4 into SCRATCH/files. It runs on the controller.
#
# usage: extract.sh DISK FOLDER SCRATCH
set -eu
disk=$1 folder=$2 scratch=$3
export PATH="$PATH:/usr/sbin:/sbin"

qemu-img convert -f qcow2 -O raw "$disk" "$scratch/disk.raw"
cd "$scratch"
mkdir dumped
# debugfs exits with 0 whatever happened, and complains of owners that only root could set.
debugfs -R "rdump $folder dumped" disk.raw 2>&1 |
	if grep -vE '^debugfs [0-9]|while changing ownership' >&2; then exit 1; fi
mv "dumped/${folder##*/}" files
rm -rf files/lost+found
