#!/bin/sh
# Describes what an image must take over from this host, in lines of NAME=VALUE. It changes nothing.
#
# usage: handover-facts.sh ADDRESS CLIENT PATH...
#
# A `client_host` reaches the host's ADDRESS from CLIENT; both are empty if there is none. The image
# needs each PATH, which need not exist yet.
address=$1 client=$2
shift 2
export PATH="$PATH:/usr/sbin:/sbin" LC_ALL=C
exec 2>/dev/null

# tell NAME COMMAND...
tell() {
	name=$1
	shift
	printf '%s=%s\n' "$name" "$("$@" | tr -d '\n')"
}

# sudo drops SSH_CONNECTION, but one of the processes above it has that variable.
find_connection() {
	process=$$
	while [ "$process" -gt 1 ]; do
		tr '\0' '\n' <"/proc/$process/environ" | sed -n 's/^SSH_CONNECTION=//p' | grep . && return
		process=$(sed -n 's/^PPid:[[:space:]]*//p' "/proc/$process/status")
	done
}

tell_login() {
	user=${SUDO_USER:-root}
	home=$(getent passwd "$user" | cut -d : -f 6)
	sshd -T -C "user=$user,host=$peer,addr=$peer" | while read -r keyword value; do
		case $keyword in
		hostkey) [ ! -f "$value" ] || echo "host_key=$(realpath "$value")" ;;
		hostcertificate) [ ! -f "$value" ] || echo "host_certificate=$(realpath "$value")" ;;
		authorizedkeysfile)
			for file in $(echo "$value" | sed "s|%h|$home|g; s|%u|$user|g"); do
				(cd "$home" && grep -hv '^#' "$file") | sed -n 's/^./authorized_key=&/p'
			done
			;;
		esac
	done
}

# Names the PCI device behind each disk and network card, and its driver.
tell_devices() {
	for device in /sys/block/* /sys/class/net/*; do
		[ ! -e "$device/wireless" ] || echo "wireless=${device##*/}"
		cd -P "$device" || continue
		pci=$PWD
		while [ -n "$pci" ]; do
			case ${pci##*/} in *????:??:??.?) break ;; esac
			pci=${pci%/*}
		done
		[ -n "$pci" ] && read -r modalias <"$pci/modalias" && cd -P "$pci/driver" &&
			echo "device=${device##*/} $modalias ${PWD##*/}"
	done
}

# A DHCP server may know the host by the id that systemd-networkd or NetworkManager has sent.
tell_dhcp_ids() {
	grep -HE '^(CLIENTID|dhcp4.dhcp_client_identifier)=' /run/systemd/netif/leases/* \
		/run/NetworkManager/devices/* | sed 's|.*/\([0-9]*\):.*=|dhcp_id=\1 |; s/://g'
}

echo
for path; do
	# Looking into a folder has an automounter mount it.
	ls "$path" >/dev/null
	echo "path=$path"
	echo "real_path=$(realpath -m "$path")"
done
tell mounts findmnt --json --list --nofsroot --output TARGET,SOURCE,FSTYPE,FSROOT,OPTIONS
tell disks lsblk --json --paths --inverse --output NAME,TYPE,FSTYPE,UUID,TRAN
echo "boot_free_kb=$(df -Pk /boot | awk 'NR == 2 { print $4 }')"

read -r peer _ own port <<END
$(find_connection)
END
echo "address=$own"
echo "port=$port"
tell links ip -json -details address
tell routes ip -json -4 route
tell routes6 ip -json -6 route
tell way ip -json route get "$peer" from "$own"
[ -z "$client" ] || tell way ip -json route get "$client" from "$address"
tell_dhcp_ids
tell_login
tell_devices
exit 0
