#!/bin/sh
# Makes a cluster in which nothing depends on the target's locale or on a version's defaults.
#
# usage: initdb.sh USER BINDIR DATADIR [OPTION...]
set -eu
user=$1 initdb=$2/initdb datadir=$3
shift 3

if [ ! -x "$initdb" ]; then
	echo "the target has no $initdb" >&2
	exit 1
fi
# Checksums are on by default from PostgreSQL 18. The user's options come later, and win.
if "$initdb" --help | grep -q -e --no-data-checksums; then
	set -- --no-data-checksums "$@"
fi

cd /
export LC_ALL=C TZ=UTC
set -- "$initdb" --locale=C --encoding=UTF8 "$@" --no-sync --auth=trust --username=postgres \
	--pgdata="$datadir"
[ "$(id -u)" -eq 0 ] || exec "$@"
exec setpriv --reuid="$user" --regid="$(id -g "$user")" --clear-groups "$@"
