#!/bin/sh
# Keeps data sets as folders, and copies them for each trial. Most workloads write to few files, so a
# fresh copy takes over the other files from the copy before it.
#
# usage: data-folders.sh claim|blank|keep|fresh SETS KEY LIVE USER KB
#
# A set is a folder that holds the cluster, `data`, its `stamp` and its `checksum`. `claim` prints
# "found", or "damaged" after removing a damaged set. KB is the size that `blank` needs room for.
# The exit status is 3 for a damaged set, and 4 if the disk has too little room.
set -eu
action=$1 sets=$2 key=$3 live=$4 user=$5 kb=$6
kept=$sets/$key
umask 022

# Root writes beside the cluster, so the server's user may pass through but plant no link there.
open_live() {
	[ "$(id -u)" -ne 0 ] || install -d -m 710 -g "$(id -g "$user")" "$live"
}

empty_live() {
	rm -rf "$live"
	mkdir -p "$sets" "$live"
	chmod 700 "$live"
}

# A full disk would harm everything else that runs on this machine.
require_room() {
	free=$(df -Pk "$live" | awk 'NR == 2 { print $4 }')
	[ "$1" -gt "$free" ] || return 0
	echo "the data needs $(($1 / 1024)) MB, and $((free / 1024)) MB are free; delete old sets in $sets" >&2
	exit 4
}

# The stamp changes when any file is written to, and takes no reading.
print_stamp() {
	find "$kept/data" -printf '%y %U %m %P' -type f -printf ' %s %T@\n' -o -printf '\n' |
		LC_ALL=C sort | sha256sum
}

# The checksum reads every byte. CRC is the fastest checksum that every host has.
print_checksum() {
	(cd "$kept/data" && find . -type f -exec cksum {} +) | LC_ALL=C sort | sha256sum
}

is_whole() {
	[ -f "$kept/stamp" ] && [ "$(print_stamp)" = "$(cat "$kept/stamp")" ]
}

require_whole() {
	is_whole && return
	echo "the data set is damaged: $kept has changed since it was loaded" >&2
	exit 3
}

# After a crash of the machine, a file may have changed although its time has not. So the files of a
# copy are used again only within one boot.
print_origin() {
	cat /proc/sys/kernel/random/boot_id "$kept/stamp"
}

list_entries() {
	find "$1" -mindepth 1 -printf '%y %U %G %m' ! -type d -printf ' %s %T@' , -printf '/%P\0'
}

# Leaves in LIVE only those files of the last copy that have not been written to since. Its caller
# must wait for the jobs that it starts.
keep_unchanged() {
	chmod 700 "$live"
	find "$live" -mindepth 1 -maxdepth 1 ! -name data -exec rm -rf {} +
	# The server's user may still have the old folders open, so root works only in new ones.
	mv "$live/data" "$live/used"
	cp -a --link "$live/used" "$live/data"
	rm -rf "$live/used" &
	# The set is listed twice, so a line that occurs once is an entry that only the copy has.
	{ list_entries "$live/data" && list_entries "$kept/data" && list_entries "$kept/data"; } |
		LC_ALL=C sort -z | LC_ALL=C uniq -zu | LC_ALL=C sed -z 's,^[^/]*,.,' |
		(cd "$live/data" && xargs -0 -r rm -rf)
	# Copying would have left these files in the page cache. Old WAL is only ever overwritten.
	find "$live/data" -name pg_wal -prune -o -type f -exec cat {} + >/dev/null &
}

case $action in
claim)
	if is_whole && [ "$(print_checksum)" = "$(cat "$kept/checksum" 2>/dev/null)" ]; then
		touch "$kept"
		echo found
	elif [ -e "$kept" ]; then
		rm -rf "$kept"
		echo damaged
	fi
	;;
blank)
	empty_live
	open_live
	require_room "$kb"
	install -d -m 700 -o "$user" "$live/data"
	;;
keep)
	mkdir -m 700 "$kept"
	mv -T "$live/data" "$kept/data"
	print_checksum >"$kept/checksum"
	# The stamp comes once all else is on disk, so no power cut leaves it on half a set.
	sync -f "$kept"
	print_stamp >"$kept/stamp"
	sync -f "$kept"
	;;
fresh)
	require_whole
	if [ -d "$live/data" ] && [ "$(print_origin)" = "$(cat "$live/origin" 2>/dev/null)" ]; then
		keep_unchanged
	else
		empty_live
		mkdir "$live/data"
	fi
	require_room $(($(du -sk "$kept" | cut -f 1) - $(du -sk "$live/data" | cut -f 1)))
	# Shared extents would be split, and a lazy copy written out, in the middle of a measurement.
	cp -a --update --reflink=never "$kept/data" "$live"
	require_whole
	wait
	print_origin >"$live/origin"
	open_live
	sync -f "$live"
	;;
esac
