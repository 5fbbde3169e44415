#!/bin/sh
# Makes an installed tree a system for a server.
#
# usage: customize.sh TREE
set -eu
tree=$1 here=${0%/*}

put() {
	install -D -m "$1" "$here/$2" "$tree$3"
}

put 755 first-boot.sh /usr/lib/labrun/first-boot
put 644 labrun-first-boot.service /etc/systemd/system/labrun-first-boot.service
put 644 wired.network /etc/systemd/network/80-wired.network
put 644 sshd.conf /etc/ssh/sshd_config.d/labrun.conf
put 644 grub.default /etc/default/grub
put 644 grub.cfg /boot/grub/grub.cfg
put 644 fstab /etc/fstab
put 644 initramfs.conf /etc/initramfs-tools/conf.d/labrun
install -d -m 700 "$tree/root/.ssh" "$tree/boot/efi"

chroot "$tree" systemctl enable labrun-first-boot.service systemd-networkd.service
# Nothing may start by itself in the middle of a measurement.
find "$tree/usr/lib/systemd/system" "$tree/etc/systemd/system" -maxdepth 1 -name '*.timer' \
	-type f -printf '%f\n' | xargs chroot "$tree" systemctl mask

chroot "$tree" sh <"$here/make-loaders.sh"
