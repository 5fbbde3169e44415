#!/bin/sh
# Finds and guards the way from a client's host to a server's.
#
# usage: client-network.sh route NAME                  on the client's host
#        client-network.sh own ADDRESS                 on the server's: is the address its own?
#        client-network.sh guard ADDRESS PORTS CLIENT  on the server's, until it reboots
set -eu
export PATH="$PATH:/usr/sbin:/sbin" LC_ALL=C

case $1 in
route)
	address=$(getent ahosts "$2" | awk 'NR == 1 { print $1 }')
	echo "server=$address"
	# An address of this very machine, such as 127.0.0.1, leads to no other.
	ip -o route get "$address" 2>/dev/null | sed -n '/^local /d; s/.* src \([^ ]*\).*/client=\1/p'
	;;
own)
	ip -o address show to "$2"
	;;
guard)
	case $2 in *:*) ip=ip6 ;; *) ip=ip ;; esac
	# The rule is in a table of its own and keeps no state, so the host's own rules stay as they are.
	nft -f - <<-END
		table inet labrun {
			chain input {
				type filter hook input priority -1;
				$ip daddr $2 tcp dport { $3 } $ip saddr != $4 reject with tcp reset
			}
		}
	END
	;;
esac
