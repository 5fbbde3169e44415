#!/bin/sh
# Makes a cluster in which nothing depends on the target's locale. The OPTIONs come later, and win.
#
# usage: initdb.sh USER BINDIR DATADIR [OPTION...]
set -eu
user=$1 initdb=$2/initdb datadir=$3
shift 3

as_user() {
	[ "$(id -u)" -ne 0 ] ||
		set -- setpriv --reuid="$user" --regid="$(id -g "$user")" --clear-groups "$@"
	"$@"
}

cd /
export LC_ALL=C TZ=UTC
as_user "$initdb" --locale=C --encoding=UTF8 "$@" --no-sync --auth=trust --username=postgres \
	--pgdata="$datadir"
# pgbench prints no error's code, so the server's log must.
echo "log_line_prefix = '%m [%p] %e '" | as_user tee -a "$datadir/postgresql.conf" >/dev/null
