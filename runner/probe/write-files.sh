#!/bin/sh
# Writes each VALUE to its FILE in /proc/sys or /sys, and stops at the first that fails.
#
# usage: write-files.sh [FILE VALUE]...
thp=/sys/kernel/mm/transparent_hugepage
while [ $# -gt 0 ]; do
	if [ "${1%/*} $2" = "$thp never" ] && [ ! -d "$thp" ]; then
		: # A kernel without THP never uses it.
	elif [ ! -f "$1" ]; then
		echo "this kernel has no $1" >&2
		exit 1
	elif ! printf '%s\n' "$2" >"$1"; then
		echo "the kernel refused \"$2\" for $1" >&2
		exit 1
	fi
	shift 2
done
