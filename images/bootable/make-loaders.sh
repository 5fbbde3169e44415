#!/bin/sh
# Makes the initramfs, and GRUB for UEFI and on x86-64 for BIOS, as plain files in /boot.
#
# Runs inside the tree. grub-install is of no use here: it probes the building machine's devices,
# and writes to them.
set -eu
cd /boot/grub

release=$(linux-version list | linux-version sort --reverse | head -n 1)
update-initramfs -c -k "$release"
sed -i "s/@RELEASE@/$release/g" grub.cfg
grub-editenv grubenv create

# make_core PLATFORM FILE MODULE...
make_core() {
	platform=$1 file=$2
	shift 2
	mkdir "$platform"
	cp "/usr/lib/grub/$platform"/*.mod "/usr/lib/grub/$platform"/*.lst "$platform"
	# The prefix is the third partition of whichever disk the firmware started.
	grub-mkimage -O "$platform" -p '(,gpt3)/boot/grub' -o "$platform/$file" "$@" part_gpt ext2
}

case $(dpkg --print-architecture) in
amd64)
	make_core x86_64-efi core.efi
	make_core i386-pc core.img biosdisk
	cp /usr/lib/grub/i386-pc/boot.img i386-pc
	;;
arm64)
	make_core arm64-efi core.efi
	# The firmware tells GRUB and Linux where the console is.
	sed -i '/^if serial /,/^fi$/d; s/ console=[^ ]*//g' grub.cfg
	sed -i '/^GRUB_TERMINAL\|^GRUB_SERIAL\|^GRUB_CMDLINE/d' /etc/default/grub
	;;
esac
