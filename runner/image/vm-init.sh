#!/bin/sh
# PID 1 of the VM of install-in-vm.sh. It does what mmdebstrap does after it has unpacked a tree.
set -eu
export PATH=/usr/sbin:/usr/bin:/sbin:/bin TZ=UTC LC_ALL=C.UTF-8 KIT=/work/kit \
	DEBIAN_FRONTEND=noninteractive DEBCONF_NONINTERACTIVE_SEEN=true
unset HOME TERM
tree=/work/tree disk=/dev/vda
umask 022

mount -t devtmpfs dev /dev
mount -t proc proc /proc
mount -t sysfs sys /sys
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
stty -onlcr
# Programs that write to a terminal draw progress bars, and may ask questions.
mkfifo /output
cat /output &
exec </dev/null >/output 2>&1
trap 'exec >&- 2>&-; wait' EXIT

mkdir -p /lib/modules
mv /modules "/lib/modules/$(uname -r)"
depmod 2>/dev/null
modprobe --all virtio_pci virtio_blk
mount -t tmpfs -o mode=755,size=95%,X-mount.mkdir tmpfs /work
tar -x -f $disk -C /work --numeric-owner --blocking-factor=2048 --warning=no-timestamp

read -r CUSTOMIZE SOURCE_DATE_EPOCH now <$KIT/settings
export CUSTOMIZE SOURCE_DATE_EPOCH
date --set="@$now" >/dev/null
hostname labrun

for folder in dev proc sys; do
	mount --bind /$folder $tree/$folder
done
printf '#!/bin/sh\nexit 101\n' >$tree/usr/sbin/policy-rc.d # so that no service starts
chmod +x $tree/usr/sbin/policy-rc.d
xargs chroot $tree dpkg --install --force-depends <$KIT/unpacked
# Every kind of image makes its own initramfs, so the kernel's package need not.
cut -d ' ' -f 1 $KIT/resolved | INITRD=No xargs chroot $tree \
	apt-get -q --yes -o Dpkg::Use-Pty=0 -o APT::Sandbox::User=root install
rm -f $tree/var/cache/apt/archives/*.deb
sh $KIT/customize-tree.sh $tree
umount $tree/dev $tree/proc $tree/sys

chroot $tree sh -eu <<-'END'
	rm -f /usr/sbin/policy-rc.d /etc/apt/apt.conf.d/00mmdebstrap /var/cache/apt/*.bin
	rm -f /var/log/apt/eipp.log.xz /var/lib/dpkg/arch
	find /var/lib/apt/lists /run /tmp -mindepth 1 ! -path /run/lock -delete
END
sh $KIT/finish-tree.sh $tree

touch /work/finished
tar -c -f $disk -C /work --numeric-owner --blocking-factor=2048 --sort=name \
	--xattrs --xattrs-include='*' tree finished
sync $disk
