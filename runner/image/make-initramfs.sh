#!/bin/sh
# Gives the tree's kernel an initramfs that loads the virtio drivers and mounts the root.
#
# Runs inside the tree. The init is tiny-initramfs's; its own mktirfs records times and inode
# numbers, and does not unpack compressed modules.
set -eu

for kernel in /boot/vmlinuz-*; do
	version=${kernel#/boot/vmlinuz-}
	stage=$(mktemp -d)
	cd "$stage"
	mkdir dev proc target
	cp "$(dpkg --listfiles tiny-initramfs-core | grep '/init-static$')" init

	modprobe --all --quiet --ignore-install --show-depends --set-version="$version" \
		virtio_pci virtio_blk virtio_net crc32c_generic ext4 |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
		while read -r module; do
			name=$(basename "${module%.ko*}").ko
			case $module in
			*.xz) xz -dc "$module" ;;
			*.gz) gzip -dc "$module" ;;
			*.zst) zstd -dc "$module" ;;
			*) cat "$module" ;;
			esac >"$name"
			echo "/$name"
		done >modules

	find . -exec touch -d "@$SOURCE_DATE_EPOCH" {} +
	find . -mindepth 1 | sort |
		cpio --create --quiet --format=newc --reproducible >"/boot/initrd.img-$version"
	cd /
	rm -r "$stage"
done
