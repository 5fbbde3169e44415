#!/bin/sh
# Removes from a tree what is secret, differs between builds, or tells of the building machine.
#
# Runs inside the tree, so that no link in it can lead to a file of the building machine.
set -eu
cd /

rm -f etc/ssh/ssh_host_* etc/ssl/private/ssl-cert-snakeoil.key
find etc/ssl/certs \( -name ssl-cert-snakeoil.pem -o -lname ssl-cert-snakeoil.pem \) -delete
rm -f var/lib/systemd/random-seed var/cache/debconf/*-old var/lib/dpkg/*-old
rm -f var/lib/dbus/machine-id var/cache/ldconfig/aux-cache
[ ! -e etc/machine-id ] || : >etc/machine-id
rm -f etc/resolv.conf etc/apt/sources.list etc/apt/sources.list.d/0000*
# Their owner depends on whether the building user let apt drop its privileges.
rm -rf var/lib/apt/lists/partial var/cache/apt/archives/partial
find var/log -type f -exec truncate --size=0 {} +

# Only a real root can make device nodes; the guest mounts its own.
find dev -mindepth 1 -delete
