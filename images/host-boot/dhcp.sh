#!/bin/sh
# udhcpc runs this at each event of a lease. The controller knows the host by the address WANTED, so
# no other is of use, and that one must not be used without a lease.
# shellcheck source=images/host-boot/common.sh
. /run/labrun-boot/common.sh

case $1 in
bound | renew)
	[ "${ip-}" != "${WANTED:?}" ] || exec touch "$BOOT/leased-${interface:?}"
	step "asking for $WANTED, since the DHCP server leased ${ip-} in its place"
	give_up
	;;
deconfig)
	[ -e "$BOOT/leased-${interface:?}" ] || exit 0
	step "renewing the lease of $WANTED"
	give_up
	;;
esac
