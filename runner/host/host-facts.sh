#!/bin/sh
# Describes this host in lines of NAME=VALUE, and changes nothing. What it lacks is left empty.
#
# usage: host-facts.sh BINDIR DATADIR SETS_NAME LEASE own|image
bindir=$1 datadir=$2 sets_name=$3 sets=$2/$3 lease=$4 system=$5
efivars=/sys/firmware/efi/efivars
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

has_systemd() {
	[ -d /run/systemd/system ]
}

# Prints an EFI variable without its 4 bytes of flags. Its file does not let tail seek.
efi_variable() {
	dd if="$1" bs=1M status=none | tail -c +5
}

# Prints the text in one of systemd-boot's variables, which is UTF-16.
loader_variable() {
	efi_variable "$efivars/$1-4a67b082-0a4c-41cf-b6c7-440b29bb8c4f" | tr -d '\0'
}

# Tells whether the EFI variable with this name and any vendor holds the byte 1.
is_switched_on() {
	[ "$(efi_variable "$(first_existing "$efivars/$1"-*)" | od -An -tu1 | xargs)" = 1 ]
}

# Prints the mounted partition that has systemd-boot's entries, and best the one of this boot.
find_systemd_boot() {
	loader_variable LoaderInfo | grep -q '^systemd-boot' || return
	for file in "loader/entries/$(loader_variable LoaderEntrySelected)" loader/entries; do
		for place in /boot /efi /boot/efi; do
			[ -e "$place/$file" ] && [ "$(stat -f -c %T $place)" = msdos ] && echo $place && return
		done
	done
}

systemd_boot_obstacle() {
	if ! loader_variable LoaderInfo | grep -q '^systemd-boot'; then
		echo "systemd-boot did not start this boot"
	elif [ -z "$entries" ]; then
		echo "systemd-boot's loader/entries is not mounted below /boot, /efi or /boot/efi"
	elif [ ! -w "$entries" ] || [ ! -w $efivars ]; then
		echo "$entries or the EFI variables are mounted read-only"
	elif ! has chattr; then
		echo "setting systemd-boot's variables needs chattr, of e2fsprogs"
	elif [ -z "$(loader_variable LoaderEntrySelected)" ]; then
		echo "systemd-boot does not say which entry it started"
	elif [ ! -d "$lease" ]; then
		loader_variable LoaderEntryOneShot | sed -n 's/./someone has armed the one-shot entry &/p'
	fi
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
	elif ! has_systemd; then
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

# Prints a folder on the way to the datadir for which /etc/fstab has a disk that is not mounted.
absent_mount() {
	findmnt --fstab --noheadings --list --output TARGET | while IFS= read -r target; do
		case $datadir/ in "$target"/*) mountpoint -q "$target" || echo "$target" ;; esac
	done | head -n 1
}

# Prints why the server could not keep its data below $1, the part of the datadir that exists. An
# image mounts the data elsewhere, so its server need not get there.
datadir_obstacle() {
	store=$datadir/${sets_name%%/*}
	if [ -e "$datadir/PG_VERSION" ]; then
		echo "it is the folder of a PostgreSQL cluster"
	elif [ "$system" = image ] && [ -e "$store" ] && [ "$(stat -c %u "$store")" != 0 ]; then
		echo "$store belongs to another user than root"
	elif [ "$system" = own ] &&
		! setpriv --reuid="$user" --regid="$(id -g "$user")" --clear-groups test -x "$1"; then
		echo "the user $user may not enter $1"
	fi
}

# A thin volume can promise more than its pool has, and a full pool fails every volume in it.
free_kb() {
	pool=$(lvs --noheadings --select segtype=thin --options vg_name,pool_lv --separator / \
		"$(findmnt --noheadings --nofsroot --output SOURCE --target "$1" | tail -n 1)" | xargs)
	{
		df -Pk "$1" | awk 'NR == 2 { print $4 }'
		[ -z "$pool" ] || lvs --noheadings --nosuffix --units k --options lv_size,data_percent "$pool" |
			awk '{ printf "%.0f\n", $1 * (100 - $2) / 100 }'
	} | sort -n | head -n 1
}

# Prints sshd's unit if it runs now, but nothing would start it in the next boot.
sshd_started_by_hand() {
	has_systemd || return
	set -- ssh.service sshd.service ssh.socket sshd.socket
	for unit; do
		systemctl is-enabled "$unit" | grep -qxE 'enabled|generated|static' && return
	done
	for unit; do
		systemctl is-active --quiet "$unit" && echo "$unit" && return
	done
}

# Prints an encrypted volume for which the next boot would wait until someone types its passphrase.
locked_volume() {
	has clevis || awk '$1 ~ /^[^#]/ && $3 ~ /^(none|-)?$/ &&
		$4 !~ /noauto|nofail|tpm2-|keyscript=/ { print $1; exit }' /etc/crypttab
}

# Debian's postgresql.service starts only the clusters that are set to `auto`.
postgres_at_boot() {
	for link in /etc/systemd/system/*.wants/postgresql*.service; do
		if [ "${link##*/}" = postgresql.service ] && [ -d /etc/postgresql-common ]; then
			grep -l '^ *auto' /etc/postgresql/*/*/start.conf
		elif [ -e "$link" ] && [ "$(realpath "/etc/systemd/system/${link##*/}")" != /dev/null ]; then
			echo "${link##*/}"
		fi
	done | head -n 1
}

# Prints the mount that holds $1, if it is in memory or was mounted by hand.
passing_mount() {
	mount=$(stat -c %m "$1")
	case $(stat -f -c %T "$1") in
	tmpfs | ramfs) echo "$mount" && return ;;
	zfs | btrfs) return ;;
	esac
	[ "$mount" = / ] || ! has_systemd ||
		findmnt --fstab --mountpoint "$mount" --options nonoauto >/dev/null ||
		findmnt --types autofs --mountpoint "$mount" >/dev/null ||
		[ "$(systemctl is-enabled "$(systemd-escape --path --suffix=mount "$mount")")" = enabled ] ||
		echo "$mount"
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

entries=$(find_systemd_boot)
tell systemd_boot_folder "$entries"
tell systemd_boot_entry "$(loader_variable LoaderInfo | grep -q '^systemd-boot' &&
	loader_variable LoaderEntrySelected)"
tell systemd_boot_obstacle "$(systemd_boot_obstacle)"
# `mokutil --disable-validation` makes shim load anything, while the firmware's switch stays on.
tell secure_boot "$(is_switched_on SecureBoot && ! is_switched_on MokSBStateRT && echo on)"
tell trusts_debian "$(cat $efivars/db-* $efivars/MokListRT* /sys/firmware/efi/mok-variables/MokListRT |
	grep -ao -m 1 'Debian Secure Boot CA' | head -n 1)"

release=$(uname -r)
tell cmdline "$(cat /proc/cmdline)"
tell release "$release"
tell kernel "$(first_existing "/boot/vmlinuz-$release" "/lib/modules/$release/vmlinuz")"
tell initramfs "$(first_existing "/boot/initrd.img-$release" "/boot/initramfs-$release.img" \
	"/boot/initrd-$release" "/boot/initramfs-$(cat "/lib/modules/$release/pkgbase").img" \
	"$entries/$(cat /etc/machine-id)/$release/initrd")"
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

tell sshd_by_hand "$(sshd_started_by_hand)"
connection=user=${SUDO_USER-root},host=localhost,addr=127.0.0.1,laddr=127.0.0.1,lport=22
tell ssh_sessions "$(sshd -T -C "$connection" | sed -n 's/^maxsessions //p')"
tell locked_volume "$(locked_volume)"
selinux=$(selinuxenabled && echo on)
tell selinux "$selinux"
tell pending_task "$(first_existing ${selinux:+/.autorelabel} /system-update)"
tell own_pool "$(grep -lE '^\s*-?vm[./]nr_hugepages\s*=' /etc/sysctl.conf /etc/sysctl.d/*.conf \
	/usr/local/lib/sysctl.d/*.conf /usr/lib/sysctl.d/*.conf | head -n 1)"
tell postgres_at_boot "$(postgres_at_boot)"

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
tell datadir_mount "$(stat -c %m "$(realpath "$nearest")")"
tell datadir_is_new "$([ "$nearest" = "$datadir" ] || echo yes)"
tell absent_mount "$(absent_mount)"
tell passing_mount "$(passing_mount "$nearest")"
tell free_kb "$(free_kb "$nearest")"
tell cached_kb "$(du -sk "$sets" | cut -f 1)"
tell memory_kb "$(awk '$1 == "MemTotal:" { print $2 }' /proc/meminfo)"
tell base_page_kb "$(awk '$1 == "KernelPageSize:" { print $2; exit }' /proc/self/smaps)"
tell gigabyte_pages "$(grep -ow -m 1 pdpe1gb /proc/cpuinfo)"

cpu=/sys/devices/system/cpu
tell cpus "$(cat $cpu/online)"
tell governors "$(cat $cpu/cpu0/cpufreq/scaling_available_governors)"
tell governor "$(cat $cpu/cpu0/cpufreq/scaling_governor)"
tell turbo_is_off "$(grep -x 1 $cpu/intel_pstate/no_turbo || grep -x 0 $cpu/cpufreq/boost)"
tell turbo_switch "$(first_existing $cpu/intel_pstate/no_turbo $cpu/cpufreq/boost)"
# A CPU whose turbo is off in the firmware does not show the feature. A hypervisor hides it too.
tell turbo_feature "$(grep -owE -m 1 'ida|cpb|hypervisor' /proc/cpuinfo | head -n 1)"
