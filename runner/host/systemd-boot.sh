#!/bin/sh
# Arms an entry of systemd-boot for the next boot alone. It needs neither bootctl nor systemd.
#
# usage: systemd-boot.sh fit FOLDER KERNEL INITRAMFS
#        systemd-boot.sh arm FOLDER KERNEL INITRAMFS CMDLINE ONE_SHOT DEFAULT NORMAL_ENTRY
#
# FOLDER is the partition with the entries, and ONE_SHOT and DEFAULT are the files of systemd-boot's
# two EFI variables. Exit code 73 says that the kernel does not fit.
set -eu
action=$1 folder=$2 kernel=$3 initramfs=$4
export PATH="$PATH:/usr/sbin:/sbin" LC_ALL=C
copies=$folder/labrun-once

# systemd-boot reads only its own partition, so any other file needs a copy there.
needs_copy() {
	case $1 in "$folder"/*) return 1 ;; esac
}

needed_kb=256
for file in "$kernel" "$initramfs"; do
	! needs_copy "$file" || needed_kb=$((needed_kb + $(stat -Lc %s "$file") / 1024))
done
room_kb=$(df -Pk "$folder" | awk 'NR == 2 { print $4 }')
[ ! -d "$copies" ] || room_kb=$((room_kb + $(du -sk "$copies" | cut -f 1)))
if [ "$needed_kb" -gt "$room_kb" ]; then
	echo "$kernel and its initramfs need $((needed_kb / 1024 + 1)) MB in $folder," \
		"which has $((room_kb / 1024)) MB free" >&2
	exit 73
fi
[ "$action" = arm ] || exit 0
cmdline=$5 one_shot=$6 default=$7 normal_entry=$8

# place FILE NAME: prints the path by which systemd-boot finds the file.
place() {
	if needs_copy "$1"; then
		cp "$1" "$copies/$2" && echo "/${copies##*/}/$2"
	else
		echo "${1#"$folder"}"
	fi
}

# A variable is 4 bytes of flags and then UTF-16, and must arrive in one write.
set_variable() {
	if [ -e "$1" ]; then
		chattr -i "$1" 2>/dev/null || true
		rm "$1"
	fi
	{ printf '\7\0\0\0' && printf %s "$2" | sed 's/./&\x00/g' && printf '\0\0'; } |
		dd of="$1" bs=4096 iflag=fullblock conv=notrunc status=none
}

# Without a default, systemd-boot takes the entry that sorts first, which might be labrun's.
[ "$(dd if="$default" 2>/dev/null | tr -d '\0\7')" = "$normal_entry" ] ||
	set_variable "$default" "$normal_entry"

rm -rf "$copies"
mkdir "$copies"
linux=$(place "$kernel" linux)
initrd=$(place "$initramfs" initrd)
printf '%s\n' 'title labrun: one test boot' "linux $linux" "initrd $initrd" "options $cmdline" \
	>"$folder/loader/entries/labrun.conf"
sync -f "$folder"
set_variable "$one_shot" labrun.conf
