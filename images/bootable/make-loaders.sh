#!/bin/sh
# Makes the initramfs, and GRUB for BIOS and for UEFI, as plain files in /boot.
#
# Runs inside the tree. grub-install is of no use here: it probes the building machine's devices,
# and writes to them.
set -eu
cd /boot/grub

release=$(linux-version list | linux-version sort --reverse | head -n 1)
update-initramfs -c -k "$release"
sed -i "s/@RELEASE@/$release/g" grub.cfg
grub-editenv grubenv create

for platform in i386-pc x86_64-efi; do
	mkdir "$platform"
	cp "/usr/lib/grub/$platform"/*.mod "/usr/lib/grub/$platform"/*.lst "$platform"
done

# The third partition of whichever disk the firmware started.
prefix='(,gpt3)/boot/grub'
cp /usr/lib/grub/i386-pc/boot.img i386-pc
grub-mkimage -O i386-pc -p "$prefix" -o i386-pc/core.img biosdisk part_gpt ext2
grub-mkimage -O x86_64-efi -p "$prefix" -o x86_64-efi/core.efi part_gpt ext2
