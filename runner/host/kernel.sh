#!/bin/sh
# `find` describes the host's kernel of this release, if it has one. `place` stores the kernel from
# standard input, whose modules are there already, and makes its initramfs. No hook of /etc/kernel
# runs.
#
# usage: kernel.sh find RELEASE
#        kernel.sh place RELEASE KERNEL INITRAMFS
set -eu
action=$1 release=$2
export PATH="$PATH:/usr/sbin:/sbin"

if [ "$action" = find ]; then
	[ -e "/lib/modules/$release" ] || exit 0
	echo "kernel=/boot/vmlinuz-$release"
	echo "sha256=$(sha256sum "/boot/vmlinuz-$release" | cut -d ' ' -f 1)"
	for initramfs in "/boot/initrd.img-$release" "/boot/initramfs-$release.img"; do
		[ ! -e "$initramfs" ] || echo "initramfs=$initramfs"
	done
	exit
fi

kernel=$3 initramfs=$4
mkdir -p "${kernel%/*}"
cat >"$kernel"
depmod "$release"

if command -v mkinitramfs >/dev/null; then
	settings=$(mktemp -d)
	trap 'rm -r "$settings" "/boot/config-$release"' EXIT
	# mkinitramfs refuses to work without this line in the kernel's configuration.
	echo CONFIG_RD_GZIP=y >"/boot/config-$release"
	cp -RL /etc/initramfs-tools/. "$settings"
	# /boot may be small, so only this machine's drivers go in. Every kernel can read gzip.
	printf 'MODULES=dep\nCOMPRESS=gzip\nCOMPRESSLEVEL=1\n' >"$settings/conf.d/zz-labrun"
	mkinitramfs -d "$settings" -o "$initramfs" "$release"
elif command -v dracut >/dev/null; then
	dracut --hostonly "$initramfs" "$release"
else
	echo "this host has neither mkinitramfs nor dracut"
	exit 1
fi
sync -f "$initramfs"
