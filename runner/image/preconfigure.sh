#!/bin/sh
# Tells packages, before they are installed, not to fit themselves to the building machine.
#
# usage: preconfigure.sh TREE
set -eu
tree=$1

mkdir -p "$tree/etc/postgresql-common/createcluster.d" "$tree/etc/tiny-initramfs"
echo 'create_main_cluster = false' >"$tree/etc/postgresql-common/createcluster.d/labrun.conf"
printf 'AUTO_MODULES=no\nMICROCODE=no\n' >"$tree/etc/tiny-initramfs/tiny-initramfs.conf"

rm -f "$tree/etc/hostname" "$tree/etc/resolv.conf"
echo labrun >"$tree/etc/hostname"
printf '127.0.0.1\tlocalhost labrun\n' >"$tree/etc/hosts"
