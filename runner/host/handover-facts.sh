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
	connection=user=${SUDO_USER:-root},host=$peer,addr=$peer,laddr=$own,lport=$port
	sshd -T -C "$connection" | while read -r keyword value; do
		case $keyword in
		hostkey) [ ! -f "$value" ] || echo "host_key=$(realpath "$value")" ;;
		hostcertificate) [ ! -f "$value" ] || echo "host_certificate=$(realpath "$value")" ;;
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

# Prints in hex the DUID that dhcpcd sends, or dhclient when ifupdown has started it with -i.
find_duid() {
	if grep -qx dhcpcd /proc/[0-9]*/comm && grep -q '^duid *$' /etc/dhcpcd.conf; then
		cat /var/lib/dhcpcd/duid
	elif grep -lx dhclient /proc/[0-9]*/comm | sed 's/comm$/cmdline/' | xargs -r grep -qzx -e -i; then
		# shellcheck disable=SC2059 # the lease file writes bytes as printf's format does
		printf "$(sed -n 's/\\\\/\\134/g; s/\\\([^0-7]\)/\1/g; s/%/%%/g; s/^default-duid "\(.*\)";$/\1/p' \
			/var/lib/dhcp/dhclient*.leases | head -n 1)" | od -An -v -tx1
	fi | tr -d ': \n'
}

# A DHCP server may know the host by the id that its client has sent. With a DUID, that is ff, the
# last four bytes of the card's address, and the DUID (RFC 4361).
tell_dhcp_ids() {
	grep -HE '^(CLIENTID|dhcp4.dhcp_client_identifier)=' /run/systemd/netif/leases/* \
		/run/NetworkManager/devices/* | sed 's|.*/\([0-9]*\):.*=|dhcp_id=\1 |; s/://g'
	duid=$(find_duid)
	[ -z "$duid" ] || for link in /sys/class/net/*/ifindex; do
		echo "dhcp_id=$(cat "$link") ff$(cut -c 7- "${link%/*}/address" | tr -d :)$duid"
	done
}

# Names the disks and arrays that lsblk shows as sound and local, but are not.
tell_odd_disks() {
	for disk in /sys/block/*; do
		! grep -qvx pcie "$disk"/device/transport "$disk"/device/nvme*/transport ||
			echo "remote=/dev/${disk##*/}"
		! grep -qvx 0 "$disk/md/degraded" || echo "degraded=/dev/${disk##*/}"
	done
}

# Names each XFS that has a feature which older kernels refuse to mount, with that feature.
tell_xfs_features() {
	findmnt --types xfs --noheadings --nofsroot --output SOURCE | sort -u | while read -r source; do
		xfs_info "$source" | grep -oE '\b(exchange|parent|metadir)=1' | sed "s|\(.*\)=1|xfs_\1=$source|"
	done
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
tell_odd_disks
tell_xfs_features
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
