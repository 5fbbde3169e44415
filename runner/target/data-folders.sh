#!/bin/sh
# usage: data-folders.sh claim|blank|keep|fresh SETS KEY LIVE USER KB
#
# KB is the size that `blank` must find room for.
set -eu
action=$1 sets=$2 key=$3 live=$4 user=$5 kb=$6
umask 022

empty_live() {
	rm -rf "$live"
	mkdir -p "$sets" "$live"
	chmod 700 "$live"
	chown "$user" "$live"
}

# A full disk would trouble all else that runs here.
require_room() {
	free=$(df -Pk "$live" | awk 'NR == 2 { print $4 }')
	[ "$1" -gt "$free" ] || return 0
	echo "it needs $(($1 / 1024)) MB, and $((free / 1024)) MB are free; delete old sets in $sets" >&2
	exit 1
}

case $action in
claim)
	[ ! -d "$sets/$key" ] || { touch "$sets/$key" && echo found; }
	;;
blank)
	empty_live
	require_room "$kb"
	;;
keep)
	# One rename, once all is on disk: a set is whole or absent.
	sync -f "$live"
	[ -d "$sets/$key" ] || mv -T "$live/data" "$sets/$key"
	sync "$sets"
	;;
fresh)
	empty_live
	require_room "$(du -sk "$sets/$key" | cut -f 1)"
	# Shared extents would be split, and a lazy copy written out, in the middle of a measurement.
	cp -a --reflink=never "$sets/$key" "$live/data"
	sync -f "$live"
	;;
esac
