#!/bin/sh
# Says which boot this is, and whether it is ending.
echo
echo "boot_id=$(cat /proc/sys/kernel/random/boot_id)"
printf 'cmdline=%s\n' "$(cat /proc/cmdline)"
echo "state=$(systemctl is-system-running 2>/dev/null)"

# In a boot of an image, the guard gives the host back once no such connection is left.
if [ -d /run/labrun-boot ]; then
	: >"/run/labrun-boot/logins/$PPID"
	echo "own_root=/run/labrun-boot/host"
fi
