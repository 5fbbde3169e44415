#!/bin/sh
# Installs the kernel and modules of a built tree, if the kit has one, as `make install` would.
#
# usage: install-kernel-tree.sh TREE
set -eu
tree=$1
[ -e "$KIT/kernel-tree" ] || exit 0
cd "$KIT/kernel-tree"

release=$(cat include/config/kernel.release)
modules=$tree/usr/lib/modules/$release
mkdir -p "$modules"
while read -r file; do
	case $file in
	*/bzImage | */Image) install -D -m 644 "$file" "$tree/boot/vmlinuz-$release" ;;
	.config) install -D -m 644 "$file" "$tree/boot/config-$release" ;;
	modules.order) sed 's|^|kernel/|; s|\.o$|.ko|' "$file" >"$modules/$file" ;;
	modules.*) install -m 644 "$file" "$modules/" ;;
	*.ko) install -D -m 644 "$file" "$modules/kernel/$file" ;;
	esac
done <"$KIT/kernel-files"
chroot "$tree" depmod "$release"
