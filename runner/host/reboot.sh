#!/bin/sh
# Ends this boot, if it is the one that is meant. Exit code 1 says that the boot goes on.
#
# usage: reboot.sh reboot|kexec BOOT_ID
verb=$1 boot_id=$2
export PATH="$PATH:/usr/sbin:/sbin"

if [ "$(cat /proc/sys/kernel/random/boot_id)" != "$boot_id" ]; then
	echo "this is not the boot $boot_id" >&2
	exit 1
fi

# A newer systemd would turn a reboot into a kexec, or restart only user space.
export SYSTEMCTL_SKIP_AUTO_KEXEC=1 SYSTEMCTL_SKIP_AUTO_SOFT_REBOOT=1
# Debian's kexec-tools would kexec too, unless this file, which it removes, exists.
if [ "$verb" = reboot ] && [ -x /etc/init.d/kexec-load ] && command -v kexec >/dev/null &&
	grep -qs '^LOAD_KEXEC="\?true' /etc/default/kexec; then
	touch /no-kexec-reboot
fi
if [ -d /run/systemd/system ]; then
	systemctl "$verb" || [ "$(systemctl is-system-running)" = stopping ] || exit 1
else
	reboot || exit 1
fi
