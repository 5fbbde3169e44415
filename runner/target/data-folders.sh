#!/bin/sh
# usage: data-folders.sh claim|blank|keep|fresh SETS KEY LIVE USER
set -eu
action=$1 sets=$2 key=$3 live=$4 user=$5
umask 022

empty_live() {
	rm -rf "$live"
	mkdir -p "$sets" "$live"
	chmod 700 "$live"
	chown "$user" "$live"
}

case $action in
claim)
	[ ! -d "$sets/$key" ] || { touch "$sets/$key" && echo found; }
	;;
blank)
	empty_live
	;;
keep)
	# One rename, once all is on disk: a set is whole or absent.
	sync -f "$live"
	[ -d "$sets/$key" ] || mv -T "$live/data" "$sets/$key"
	sync "$sets"
	;;
fresh)
	empty_live
	# Shared extents would be split, and a lazy copy written out, in the middle of a measurement.
	cp -a --reflink=never "$sets/$key" "$live/data"
	sync -f "$live"
	;;
esac
