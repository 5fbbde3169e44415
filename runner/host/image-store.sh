#!/bin/sh
# Keeps images in a folder of a host's, each with its kernel and initramfs, and prunes them.
#
# usage: image-store.sh claim FOLDER DATA KB SUMS   prints "found", or makes room for KB to come
#        image-store.sh stage FOLDER KERNEL INITRAMFS REASON    (standard input is the handover)
#        image-store.sh prune LEASE MINUTES FOLDER...
#
# SUMS is a list for `sha256sum -c`. `prune` removes what each FOLDER has not had claimed for more
# than MINUTES, and prints the kB that were freed. The exit status is 4 if a disk has too little
# room, 5 if a campaign holds the host, and 6 if the folder is not private.
set -eu
action=$1
shift
umask 077

require_room() {
	free=$(df -Pk "$1" | awk 'NR == 2 { print $4 }')
	[ "$2" -gt "$free" ] || return 0
	echo "$(($2 / 1024)) MB are needed in $1, and $((free / 1024)) MB are free" >&2
	exit 4
}

# The host boots what the store holds, and other users may be able to write to the folder above it.
require_own() {
	[ -L "$1" ] || [ "$(stat -c %u:%A "$1" | sed 's/S/-/')" != "$(id -u):drwx------" ] || return 0
	echo "$2 is a link, or others than root can enter it; remove it" >&2
	exit 6
}

case $action in
claim)
	folder=$1 data=$2 kb=$3 sums=$4
	store=${data%/*}
	# The image's users have other ids than the host's, so only root may enter what holds the data.
	(umask 022 && mkdir -p "$(dirname "$store")")
	# A default ACL overrides the umask, but not a mode that is asked for.
	[ -L "$store" ] || [ -e "$store" ] || mkdir -m 700 "$store"
	require_own "$store" "$store"
	mkdir -p "$folder" "$data"
	chmod 700 "$folder"
	chmod 711 "$data"
	if (cd "$folder" && echo "$sums" | sha256sum --check --status) 2>/dev/null; then
		touch "$folder"
		sync -f "$folder"
		echo found
	else
		rm -f "$folder"/*
		require_room "$folder" "$kb"
	fi
	;;
stage)
	folder=$1 kernel=$2 initramfs=$3 reason=$4
	rm -f "$kernel" "$initramfs" "$reason"
	mkdir -p "${kernel%/*}"
	cd "$folder"
	require_own . "$folder"
	require_room "${kernel%/*}" "$(du -ck vmlinuz initramfs | awk 'END { print $1 }')"
	cat vmlinuz >"$kernel"
	cat initramfs - >"$initramfs"
	sync -f "$initramfs"
	;;
prune)
	lease=$1 minutes=$2 freed=0
	shift 2
	# For a limit below zero, any time will do: the host's clock may have been set back.
	is_old() {
		[ "$minutes" -lt 0 ] || [ -n "$(find "$1" -maxdepth 0 -mmin "+$minutes")" ]
	}
	[ ! -d "$lease" ] || { cat "$lease/owner" >&2 && exit 5; }
	for folder; do
		for entry in "$folder"/*; do
			if [ ! -d "$entry" ] || [ -L "$entry" ] || ! is_old "$entry"; then continue; fi
			# A campaign that begins meanwhile finds an entry whole or not at all.
			[ ! -d "$lease" ] || break 2
			mv -T "$entry" "$entry.pruned"
			freed=$((freed + $(du -sk "$entry.pruned" | cut -f 1)))
			rm -rf --one-file-system "$entry.pruned"
		done
	done
	echo "freed_kb=$freed"
	;;
esac
