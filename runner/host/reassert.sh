#!/bin/sh
# Gives each FILE its VALUE again, where the host's start-up has changed it, and prints what it was.
# A file that this kernel lacks, or a value that it refuses, is left for the proof to report.
#
# usage: reassert.sh NODES_FOLDER [FILE VALUE]...
#
# For a pool of huge pages, VALUE may count by node, as 0:1,1:3 does on a cmdline.
nodes=$1
shift

# A file of modes shows them all, with the current one in brackets.
reassert() {
	[ -f "$1" ] || return 0
	found=$(sed 's/.*\[\(.*\)\].*/\1/' "$1" | xargs)
	[ "$found" = "$2" ] || { printf '%s\n' "$2" >"$1" && echo "changed=$1 to $found"; }
} 2>/dev/null

while [ $# -gt 0 ]; do
	case ${1##*/}=$2 in
	nr_hugepages=*:*)
		for node in "$nodes"/node[0-9]*; do
			count=$(echo ",$2" | sed -n "s/.*,${node##*/node}:\([0-9]*\).*/\1/p")
			reassert "$node/hugepages/${1##*/hugepages/}" "${count:-0}"
		done
		;;
	*) reassert "$1" "$2" ;;
	esac
	shift 2
done
exit 0
