#!/bin/sh
# Gets a stopped cluster ready for a timed start. Standard input holds the program STOPWATCH, whose
# folder is the server's rundir. With `prewarmed`, the cluster's files are read into the cache.
#
# usage: before-start.sh STOPWATCH USER DATADIR CACHE
set -eu
stopwatch=$1 user=$2 datadir=$3 cache=$4
rundir=${stopwatch%/*}

[ -d "$rundir" ] || install -d -m 710 -g "$(id -g "$user")" "$rundir"
rm -f "$stopwatch"
cat >"$stopwatch"
chmod 755 "$stopwatch"

# A recovery begins by syncing the cluster, and must not pay for the writing of labrun's copy.
sync -f "$datadir"
[ "$cache" != prewarmed ] || find "$datadir" -type f -exec cat {} + >/dev/null
