#!/bin/sh
# Writes an initramfs with microcode for x86-64, and with the drivers and programs that find a host's
# filesystems. It has no init: that is appended for each boot.
#
# usage: make-initramfs.sh RELEASE FOLDER    (inside the tree; the result is FOLDER/initramfs)
set -eu
release=$1 folder=$2
stage=$folder/stage modules=/usr/lib/modules/$release

archive() {
	find . -exec touch --no-dereference --date="@$SOURCE_DATE_EPOCH" {} +
	find . -mindepth 1 | sort | cpio --create --quiet --format=newc --reproducible
}

# Copies the files that standard input names to the same paths in the stage.
take() {
	sort -u | xargs -r cp --dereference --parents --target-directory="$stage"
}

# Prints the modules for local disks, filesystems and watchdogs. Storage over a network is left out,
# since its modules would load network drivers, whose firmware is only in the image.
list_modules() {
	find "$modules/kernel" -name '*.ko*' | grep -E \
		-e '/drivers/(ata|block|hv|md|message|mmc|nvme/host|pci/controller|scsi|usb/(host|storage))/' \
		-e '/drivers/(virtio|watchdog)/|/(lpc_ich|i2c-i801|crc32c[^/]*|xxhash[^/]*)\.ko' \
		-e '/fs/(btrfs|efivarfs|ext4|fat|overlayfs|quota|squashfs|xfs)/|/nls_(ascii|cp437|iso8859-1|utf8)\.ko' |
		grep -vE -e '/(aoe|bcache|drbd|rnbd|zram)/|/(floppy|nbd|rbd|nvme-rdma|nvme-tcp)\.ko' \
			-e '/scsi/.*(bnx2|csiostor|cxgb|fcoe|fnic|iscsi|libfc|qed|qla4xxx)' |
		sed 's|.*/||; s|\.ko.*||' |
		xargs -r modprobe --all --ignore-install --show-depends --set-version="$release" |
		awk '$1 == "insmod" { print $2 }' | sort -u
}

# The kernel looks for microcode only in uncompressed archives at the very start.
if [ "$(dpkg --print-architecture)" = amd64 ]; then
	iucode_tool --quiet --write-earlyfw="$folder/initramfs" /usr/lib/firmware/intel-ucode/*
	mkdir -p "$stage/kernel/x86/microcode"
	cat /usr/lib/firmware/amd-ucode/*.bin >"$stage/kernel/x86/microcode/AuthenticAMD.bin"
	(cd "$stage" && archive) >>"$folder/initramfs"
	rm -r "$stage"
fi

mkdir "$stage"
cd "$stage"
mkdir -p dev etc proc run sys usr/bin usr/lib usr/lib64
ln -s usr/bin bin
ln -s usr/bin sbin
ln -s usr/lib lib
ln -s usr/lib64 lib64

for name in blkid busybox chrt kexec losetup lvm mdadm modprobe mount sh; do
	cp "$(command -v $name)" "usr/bin/$name"
done
ldd usr/bin/* | grep -o '[[:space:]]/[^ ]*' | take
# From Debian 13 on, modprobe opens these only when a module is compressed, so ldd does not see them.
ldconfig --print-cache | awk '$1 ~ /^lib(lzma|zstd)\.so/ { print $NF }' | take
for name in $(busybox --list); do
	[ -e "usr/bin/$name" ] || ln -s busybox "usr/bin/$name"
done
mkdir etc/lvm
cat >etc/lvm/lvm.conf <<-'END'
	devices { obtain_device_list_from_udev = 0 }
	global { thin_check_executable = "" cache_check_executable = "" }
	activation { udev_sync = 0 udev_rules = 0 activation_mode = "complete" }
END

list_modules >"$folder/modules"
{
	cat "$folder/modules"
	find "$modules"/modules.builtin* "$modules/modules.order"
	find /etc /usr/lib -maxdepth 2 -path '*/modprobe.d/*' -type f
	xargs -r modinfo --field=firmware <"$folder/modules" | while read -r name; do
		[ ! -f "/usr/lib/firmware/$name" ] || echo "/usr/lib/firmware/$name"
	done
} | take
depmod --basedir "$stage" "$release"

archive | gzip --no-name >>"$folder/initramfs"
# An archive that is appended must begin at a multiple of four bytes.
truncate --size=%512 "$folder/initramfs"
