#!/bin/sh
# PID 1 in the initramfs. It mounts the host's own filesystems, and the image that is a file on one
# of them, under an overlay in memory.
set -eu
export PATH=/usr/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mount -t tmpfs -o mode=755 tmpfs /run
mv /labrun /run/labrun-boot
# shellcheck source=images/host-boot/common.sh
. /run/labrun-boot/common.sh
exec </dev/null >>$BOOT/log 2>&1

step "loading the drivers for the disks"
sh $BOOT/guard.sh &
echo $! >$BOOT/guard.pid
trap await_guard EXIT

# array UUID
array() {
	step "waiting for all the disks of the RAID array $1"
	echo "ARRAY UUID=$1" >$BOOT/mdadm.conf
	export MDADM_NO_UDEV=1
	# With only some of its disks, mdadm leaves an array inactive and still reports success.
	until mdadm --assemble --scan --no-degraded --config=$BOOT/mdadm.conf &&
		! grep -qw inactive /proc/mdstat; do
		awk '$3 == "inactive" { print "/dev/" $1 }' /proc/mdstat | xargs -r mdadm --stop || true
		pause
	done
}

# volume DEVICE
volume() {
	step "waiting for the logical volume $1"
	until lvm lvchange --activate y --sysinit "$1"; do
		pause
	done
}

share_kernel_with() {
	for folder in dev proc sys; do
		mount --rbind "/$folder" "$1/$folder"
	done
}

# filesystem UUID TYPE OPTIONS FOLDER PLACE: the host has that FOLDER of the filesystem at PLACE.
filesystem() {
	step "waiting for the filesystem that the host has at $5 (UUID $1)"
	until device=$(blkid --cache-file /dev/null --list-one --output device --match-token "UUID=$1"); do
		pause
	done
	step "mounting $device, which the host has at $5"
	whole=$BOOT/filesystems/$1
	[ -d "$whole" ] || { mkdir -p "$whole" && mount -t "$2" -o "$3" "$device" "$whole"; }
	mount --bind "$whole$4" "$HOST$5"
	if [ "$5" = / ]; then
		share_kernel_with $HOST
		mount -t tmpfs -o mode=755 tmpfs $HOST/run
	fi
}

load_drivers
# systemd-boot's one-shot entry is a variable of the firmware.
[ ! -d /sys/firmware/efi/efivars ] || mount -t efivarfs efivarfs /sys/firmware/efi/efivars || true
mkdir $HOST
# shellcheck source=/dev/null
. $BOOT/storage

step "mounting the image ${IMAGE:?}"
# Whoever may write to the datadir could have put another file there, but not one of root's.
[ "$(stat -c %u "$HOST$IMAGE")" = 0 ] || { echo "that is no file of root's" && exit 1; }
mkdir /image $BOOT/lower $BOOT/upper $BOOT/work
chmod 755 $BOOT/upper
modprobe loop
device=$(losetup --find --show --read-only "$HOST$IMAGE")
mount -t squashfs -o ro "$device" $BOOT/lower
mount -t overlay -o lowerdir=$BOOT/lower,upperdir=$BOOT/upper,workdir=$BOOT/work image /image

mkdir -p "/image${DATA_MOUNT:?}" "/image${SOFTWARE_MOUNT:?}"
mount --bind "$HOST${DATA:?}" "/image$DATA_MOUNT"
mount --bind "$HOST${SOFTWARE:?}" "/image$SOFTWARE_MOUNT"
share_kernel_with /image
mount --rbind /run /image/run

# The guard stays in the initramfs, whose programs need no disk. Its modules only take memory now.
rm -rf /usr/lib/modules /usr/lib/firmware
cd /image
mount --no-canonicalize --move . /
exec chroot . /usr/bin/sh $BOOT/start.sh
