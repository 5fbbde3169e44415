#!/bin/sh
# Prepares and examines the server's machine for a client that runs on another.
#
# usage: route.sh admit DATADIR ROLE CLIENT    lets only that address in, with a password
#        route.sh listeners PORT               prints the addresses that listen on the port
#        route.sh knock ADDRESS PORT           prints whether this machine itself can connect
#        route.sh hold|await|end PIPE          `hold` lasts from before `await` ends until `end`
set -eu
export PATH="$PATH:/usr/sbin:/sbin" LC_ALL=C

case $1 in
admit)
	case $4 in *:*) bits=128 ;; *) bits=32 ;; esac
	cd "$2"
	# The server's user owns the folder, so root must not follow a link there.
	printf '%s\n' 'local all all trust' 'local replication all trust' \
		"host all $3 $4/$bits scram-sha-256" |
		setpriv --reuid="$(stat -c %u .)" tee pg_hba.conf >/dev/null
	;;
listeners)
	ss -Hltn "sport = :$2" | awk '{ sub(/:[0-9]+$/, "", $4); gsub(/[][]/, "", $4); print $4 }' | xargs
	;;
knock)
	status=0
	# shellcheck disable=SC2016 # the inner shell expands these
	timeout 60 bash -c ': <"/dev/tcp/$1/$2"' bash "$2" "$3" 2>/dev/null || status=$?
	case $status in 0) echo connected ;; 1) echo refused ;; *) echo "exit code $status" ;; esac
	;;
hold)
	mkfifo "$2"
	read -r _ <"$2"
	rm "$2"
	;;
await)
	until [ -p "$2" ]; do sleep 0.02; done
	;;
end)
	echo >"$2"
	;;
esac
