#!/bin/sh
# Writes the EFI system partition to TREE/esp.
#
# usage: prepack.sh TREE
set -eu
tree=$1 here=${0%/*}

esp_mb=$(sed -n 's/^esp \([0-9]*\) .*/\1/p' "$here/partitions")
root_mb=$(sed -n 's/^root \([0-9]*\) .*/\1/p' "$here/partitions")
case $(cat "$KIT/architecture") in
amd64) loader=BOOTX64.EFI ;;
arm64) loader=BOOTAA64.EFI ;;
esac

# The tree's own mtools, so that the lock pins it. It takes its times from SOURCE_DATE_EPOCH.
truncate --size="$((root_mb - esp_mb))M" "$tree/esp"
chroot "$tree" sh -e <<-END
	mformat -i /esp -F -N 6c616272 -v LABRUN-ESP -H $((esp_mb * 2048)) ::
	mmd -i /esp ::EFI ::EFI/BOOT
	mcopy -i /esp /boot/grub/*-efi/core.efi ::EFI/BOOT/$loader
END
