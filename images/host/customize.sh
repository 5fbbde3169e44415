#!/bin/sh
# Makes an installed tree the system that a host boots.
#
# usage: customize.sh TREE
set -eu
tree=$1

# Every remote command starts root's shell, and dash starts faster than bash.
chroot "$tree" usermod --shell /bin/sh root
# These tell of the building machine's disks, or serve a udev that never runs.
chroot "$tree" rm -rf /etc/mdadm/mdadm.conf /etc/lvm/archive /etc/lvm/backup /usr/lib/udev/hwdb.bin

# Graphics, sound and radio are most of the drivers and firmware, and each trial hashes the image.
chroot "$tree" sh -eu <<-'END'
	for modules in /usr/lib/modules/*; do
		cd "$modules"
		rm -rf kernel/sound kernel/drivers/bluetooth kernel/drivers/comedi kernel/drivers/gpu \
			kernel/drivers/iio kernel/drivers/media kernel/drivers/net/wireless kernel/drivers/staging
		depmod "${modules##*/}"
	done
	cd /usr/lib/firmware
	rm -rf i915 mediatek nvidia rtl_bt rtlwifi rtw88 rtw89
END
