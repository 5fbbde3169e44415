#!/bin/sh
# Keeps the lock on this host, and the record of its holder's changes, which undo.sh reads.
#
# usage: lease.sh FOLDER show ''
#        lease.sh FOLDER take TOKEN OWNER
#        lease.sh FOLDER record TOKEN KIND PATH
#        lease.sh FOLDER run TOKEN COMMAND...
#        lease.sh FOLDER release TOKEN
set -eu
lease=$1 action=$2 token=$3
shift 3
umask 022

refuse() {
	echo "$1" >&2
	exit 1
}

case $action in
show)
	for part in token owner cmdline; do
		[ ! -d "$lease" ] || printf '\n%s=%s\n' $part "$(cat "$lease/$part")"
	done
	exit
	;;
take)
	# A rename fails where the folder exists, so one of two campaigns wins, with all its files.
	draft=$lease.$token
	trap 'rm -rf "$draft"' EXIT
	mkdir "$draft"
	echo "$token" >"$draft/token"
	printf '%s\n' "$1" >"$draft/owner"
	cat /proc/cmdline >"$draft/cmdline"
	: >"$draft/changes"
	sync "$draft"/* "$draft"
	mv -T "$draft" "$lease" 2>/dev/null || refuse "it is held by $(cat "$lease/owner")"
	sync "${lease%/*}"
	exit
	;;
esac

[ "$(cat "$lease/token" 2>/dev/null)" = "$token" ] || refuse "this campaign no longer holds it"

case $action in
record)
	kind=$1 path=$2
	! grep -qxF "$kind $path" "$lease/changes" || exit 0
	case $kind in
	path | kernel-part) new=$path ;;
	grub) new=$path/labrun.cfg ;;
	*) new= ;;
	esac
	if [ -e "$new" ] || [ -L "$new" ]; then
		refuse "$new exists already, and labrun replaces nothing; move it away"
	fi
	if [ "$kind" = grub ]; then
		for file in grubenv custom.cfg; do
			[ ! -e "$path/$file" ] || { cp "$path/$file" "$lease/" && sync "$lease/$file"; }
		done
	fi
	if [ "$kind" = efi-variable ] && [ -e "$path" ]; then
		cat "$path" >"$lease/${path##*/}"
		sync "$lease/${path##*/}"
	fi
	printf '%s %s\n' "$kind" "$path" >>"$lease/changes"
	sync "$lease/changes" "$lease"
	;;
run)
	# Output goes to a file, so that a lost connection cannot end apt halfway with SIGPIPE.
	log=$(mktemp "$lease/log.XXXXXX")
	status=0
	flock --close "$lease/token" "$@" >"$log" 2>&1 || status=$?
	tail -n 20 "$log" >&2
	exit $status
	;;
release)
	mv -T "$lease" "$lease.$token"
	rm -r "$lease.$token"
	sync "${lease%/*}"
	;;
esac
