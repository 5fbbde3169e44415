#!/bin/sh
# Copies what prepack.sh has made to DISK, DISK.vmlinuz, DISK.initramfs and DISK.contents.
#
# usage: pack.sh TREE DISK
set -eu
cp "$1/packed/disk" "$2"
for name in vmlinuz initramfs contents; do
	cp "$1/packed/$name" "$2.$name"
done
