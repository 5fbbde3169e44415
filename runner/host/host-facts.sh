#!/bin/sh
# Describes this host in lines of NAME=VALUE, and changes nothing. What it lacks is left empty.
#
# usage: host-facts.sh BINDIR DATADIR SETS_NAME LEASE
bindir=$1 datadir=$2 sets=$2/$3 lease=$4
export PATH="$PATH:/usr/sbin:/sbin" LC_ALL=C
exec 2>/dev/null

tell() {
	printf '%s=%s\n' "$1" "$(printf %s "$2" | tr '\n' ' ')"
}

has() {
	command -v "$1" >/dev/null
}

first_existing() {
	for path; do
		[ ! -e "$path" ] || { echo "$path" && return; }
	done
}

# Prints why GRUB could not boot labrun's entry exactly once, if there is a reason.
grub_obstacle() {
	{ [ -n "$folder" ] && has "$grub-editenv" && has "$grub-probe"; } ||
		{ echo "GRUB is not installed" && return; }
	grep -q BOOT_IMAGE= /proc/cmdline || { echo "GRUB did not start this boot" && return; }
	grep -q 'save_env next_entry' "$folder/grub.cfg" ||
		{ echo "the host's grub.cfg knows no one-shot entry" && return; }
	grep -q custom.cfg "$folder/grub.cfg" ||
		{ echo "the host's grub.cfg does not read custom.cfg" && return; }

	block=$(first_existing "$folder/grubenv" "$folder")
	under=$({ "$grub-probe" --target=abstraction "$block" && "$grub-probe" --target=fs "$block"; } |
		xargs)
	case $under in
	ext2 | xfs | fat) ;;
	*) echo "GRUB could not clear a one-shot entry on ${under:-this storage}" && return ;;
	esac
	[ -d "$lease" ] || "$grub-editenv" "$folder/grubenv" list |
		sed -n 's/^next_entry=\(..*\)/someone has armed the one-shot entry \1/p'
}

kexec_obstacle() {
	if [ ! -e /sys/kernel/kexec_loaded ]; then
		echo "the host's kernel has no kexec"
	elif [ "$(cat /proc/sys/kernel/kexec_load_disabled)" = 1 ]; then
		echo "kexec is disabled until the next boot"
	elif [ ! -d /run/systemd/system ]; then
		echo "a clean shutdown into kexec needs systemd"
	elif [ ! -d "$lease" ] && [ "$(cat /sys/kernel/kexec_loaded)" = 1 ]; then
		echo "someone has loaded a kernel for kexec"
	elif ! has kexec && ! has apt-get; then
		echo "kexec-tools is not installed"
	fi
}

# Prints the host file's bindir, or else the newest one, provided that it has all the programs.
find_bindir() {
	if [ -n "$bindir" ]; then
		echo "$bindir"
	else
		printf '%s\n' /usr/lib/postgresql/*/bin /usr/pgsql-*/bin | sort -rV
	fi | while read -r bin; do
		[ -x "$bin/postgres" ] && [ -x "$bin/initdb" ] && [ -x "$bin/pgbench" ] &&
			echo "$bin" && break
	done
}

# Prints why the server could not keep its data below $1, the part of the datadir that exists.
datadir_obstacle() {
	if [ -e "$datadir/PG_VERSION" ]; then
		echo "it is the folder of a PostgreSQL cluster"
	elif ! setpriv --reuid="$user" --regid="$(id -g "$user")" --clear-groups test -x "$1"; then
		echo "the user $user may not enter $1"
	fi
}

echo
# shellcheck source=/dev/null
. "$(first_existing /etc/os-release /dev/null)"
tell system "${PRETTY_NAME-Linux}"
[ "${ID-}" != debian ] || tell suite "${VERSION_CODENAME-}"
tell architecture "$(uname -m)"
if grep -q '^model name.*QEMU TCG' /proc/cpuinfo; then
	tell virtualization qemu
else
	tell virtualization "$(systemd-detect-virt --vm | grep -vx none)"
fi
tell container "$({ systemd-detect-virt --container || first_existing /.dockerenv; } | grep -vx none)"
tell firmware "$([ -d /sys/firmware/efi ] && echo UEFI || echo BIOS)"
tell uuid "$(cat /sys/class/dmi/id/product_uuid)"

release=$(uname -r)
tell cmdline "$(cat /proc/cmdline)"
tell release "$release"
tell kernel "$(first_existing "/boot/vmlinuz-$release")"
tell initramfs "$(first_existing "/boot/initrd.img-$release" "/boot/initramfs-$release.img" \
	"/boot/initrd-$release")"
tell missing_tools "$(for tool in awk dmesg flock setpriv sha256sum tar taskset timeout; do
	has $tool || echo $tool
done)"

grub=grub
! has grub2-editenv || grub=grub2
folder=$(first_existing /boot/grub2/grub.cfg /boot/grub/grub.cfg /boot/efi/EFI/*/grub.cfg)
folder=${folder%/*}
tell grub_folder "$folder"
tell grub_obstacle "$(grub_obstacle)"
tell kexec_obstacle "$(kexec_obstacle)"
tell kexec "$(command -v kexec)"
tell pgbouncer "$(PATH=$PATH:/usr/local/sbin command -v pgbouncer)"
tell nft "$(command -v nft)"
tell apt "$(command -v apt-get)"

user=nobody
! id postgres >/dev/null || user=postgres
tell bindir "$(find_bindir)"
tell server_user "$user"
tell other_postgres "$(grep -lxE 'postgres|postmaster' /proc/[0-9]*/comm | cut -d / -f 3 | sort -n |
	head -n 1)"
tell holder "$([ ! -d "$lease" ] || cat "$lease/owner" || echo "an unknown campaign")"

nearest=$datadir
until [ -d "$nearest" ]; do
	nearest=$(dirname "$nearest")
done
tell datadir_obstacle "$(datadir_obstacle "$nearest")"
tell free_kb "$(df -Pk "$nearest" | awk 'NR == 2 { print $4 }')"
tell cached_kb "$(du -sk "$sets" | cut -f 1)"
tell memory_kb "$(awk '$1 == "MemTotal:" { print $2 }' /proc/meminfo)"
tell gigabyte_pages "$(grep -ow -m 1 pdpe1gb /proc/cpuinfo)"

cpu=/sys/devices/system/cpu
tell cpus "$(cat $cpu/online)"
tell governors "$(cat $cpu/cpu0/cpufreq/scaling_available_governors)"
tell turbo_switch "$(first_existing $cpu/intel_pstate/no_turbo $cpu/cpufreq/boost)"
