#!/usr/bin/env bats
# The id under which an image asks for a host's address is the one that the host's own DHCP client
# sends. Each client runs in namespaces of its own, on a cable that leads nowhere.
# shellcheck disable=SC2016 # for the inner shell

load ../helpers

# Prints the client id in the first DHCP request that arrives on the link `far`.
LISTENER='
import socket
link = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(0x800))
link.bind(("far", 0))
options = b""
while not options:
    options = link.recv(2000).partition(bytes([99, 130, 83, 99]))[2]
while options[0] != 61:
    options = options[2 + options[1]:]
print(options[2:2 + options[1]].hex())'

# assert_id_is_found PACKAGE COMMAND...
assert_id_is_found() {
	[ "$(id -u)" -eq 0 ] || skip "a network namespace with a DHCP client needs root"
	apt-get -qq -o APT::Sandbox::User=root download "$1"
	dpkg --extract ./*.deb .
	mkdir -p etc/dhcp
	# The card's address has the bytes that dhclient's lease file must escape: \, ", % and a newline.
	LISTENER=$LISTENER run --separate-stderr timeout 120 unshare --net --mount sh -ec '
		mount -t sysfs none /sys
		mount -t tmpfs none /run
		mount -t tmpfs none /var/lib
		mkdir /var/lib/dhcp /var/lib/dhcpcd
		mount -t overlay -o "lowerdir=$PWD/etc:/etc" none /etc
		ip link add name near address 02:5c:22:25:0a:5c up type veth peer name far
		ip link set far up
		"$@" near >&2 &
		trap "kill $!" EXIT
		python3 -c "$LISTENER"
		sh "$PROJECT/runner/host/handover-facts.sh" "" "" /etc |
			sed -n "s/^dhcp_id=$(cat /sys/class/net/near/ifindex) //p"' sh "${@:2}"
	assert_status 0
	[[ ${lines[0]} == ff22250a5c* ]]
	assert_equal "${lines[1]}" "${lines[0]}"
}

@test "the id of dhclient is found, when it runs as ifupdown starts it" {
	assert_id_is_found isc-dhcp-client sbin/dhclient -4 -d -i -I -sf /bin/true -pf /run/pid \
		-lf /var/lib/dhcp/dhclient.near.leases -df /var/lib/dhcp/dhclient6.near.leases
}

@test "the id of dhcpcd is found" {
	assert_id_is_found dhcpcd-base usr/sbin/dhcpcd -4 --nobackground --script /bin/true
}
