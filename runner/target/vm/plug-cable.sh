#!/bin/sh
# Gives an address to the network card at the end of the cable, and makes FOLDER unless it is empty.
#
# usage: plug-cable.sh SLOT ADDRESS FOLDER
set -eu
for card in /sys/bus/pci/devices/*:"$1".0/virtio*/net/*; do
	ip -batch - <<-END
		address add $2/30 dev ${card##*/}
		link set ${card##*/} up
	END
done
[ -z "$3" ] || mkdir -m 700 "$3"
