#!/bin/sh
# Makes an installed tree a labrun guest.
#
# usage: customize.sh TREE
set -eu
tree=$1

install -D -m 755 "$KIT/guest/init" "$tree/usr/lib/labrun/init"
install -m 644 "$KIT/guest/fstab" "$KIT/guest/sshd_config" "$tree/usr/lib/labrun/"
# Every remote command starts root's shell, and dash starts faster than bash.
chroot "$tree" usermod --shell /bin/sh root
chroot "$tree" sh <"$KIT/make-initramfs.sh"
