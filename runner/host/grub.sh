#!/bin/sh
# Arms a GRUB entry for the next boot alone, or lists GRUB's environment.
#
# usage: grub.sh arm FOLDER KERNEL INITRAMFS QUOTED_ARGUMENTS
#        grub.sh list FOLDER
#
# The entry has a file of its own, which one line of custom.cfg reads. grub.cfg is never touched.
set -eu
action=$1 folder=$2
export PATH="$PATH:/usr/sbin:/sbin"
grub=grub
! command -v grub2-editenv >/dev/null || grub=grub2

[ "$action" = arm ] || exec "$grub-editenv" "$folder/grubenv" list
kernel=$3 initramfs=$4 arguments=$5

uuid=$("$grub-probe" --target=fs_uuid "$kernel")
filesystem=$("$grub-probe" --target=fs "$kernel")
kernel=$("$grub-mkrelpath" "$kernel")
initramfs=$("$grub-mkrelpath" "$initramfs")
case $kernel$initramfs in *\'*)
	echo "GRUB cannot be given a path with a quote: $kernel, $initramfs" >&2
	exit 1
	;;
esac

# After an entry that fails, GRUB would wait at its menu for good. So this one reboots instead.
cat >"$folder/labrun.cfg" <<END
menuentry 'labrun: one test boot' --id labrun --unrestricted {
	insmod $filesystem
	search --no-floppy --fs-uuid --set=root --hint="\$root" $uuid
	if linux '$kernel' $arguments; then
		if initrd '$initramfs'; then boot; fi
	fi
	echo 'labrun: GRUB could not load the test kernel'
	sleep 3
	reboot
}
END
"$grub-script-check" "$folder/labrun.cfg"

# shellcheck disable=SC2016 # GRUB expands these
hook='if [ -f "$prefix/labrun.cfg" ]; then source "$prefix/labrun.cfg"; fi # labrun'
if ! grep -qsxF "$hook" "$folder/custom.cfg"; then
	[ -z "$(tail -c 1 "$folder/custom.cfg" 2>/dev/null)" ] || echo >>"$folder/custom.cfg"
	echo "$hook" >>"$folder/custom.cfg"
fi

sync -f "$folder"
"$grub-editenv" "$folder/grubenv" set next_entry=labrun
sync -f "$folder/grubenv"
