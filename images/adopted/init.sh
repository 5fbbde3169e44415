#!/bin/sh
# PID 1 of an adopted disk. It evens out what the disk's own initramfs did and did not do, and
# becomes the init of any other guest.
export PATH=/usr/sbin:/usr/bin:/sbin:/bin

# labrun's preload library is run from there.
mount -o remount,exec /run
modprobe --all --quiet virtio_pci virtio_net ext4
# A copy of a server may list disks that stayed behind, so a failure here is no reason to stop.
mount --all --types ext2,ext3,ext4,xfs,btrfs --test-opts no_netdev

exec /usr/lib/labrun/guest-init
