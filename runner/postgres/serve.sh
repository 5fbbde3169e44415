#!/bin/sh
# Becomes the PostgreSQL server, so that its log goes straight to the controller.
#
# usage: serve.sh USER RUNDIR PAGE_SHIFT LOCK POSTGRES [ARGUMENT...]
#
# Where PAGE_SHIFT or LOCK is not 0, standard input is the preload library.
set -eu
user=$1 rundir=$2 page_shift=$3 lock=$4
shift 4

# The server trusts whoever reaches its socket, so only its user and root may.
[ -d "$rundir" ] || install -d -m 700 -o "$user" "$rundir"

if [ "$page_shift$lock" != 00 ]; then
	cat >"$rundir/shm.so"
	# The capability allows SHM_HUGETLB and SHM_LOCK without changing any kernel setting.
	set -- --inh-caps=+ipc_lock --ambient-caps=+ipc_lock env LD_PRELOAD="$rundir/shm.so" \
		LABRUN_SHM_PAGE_SHIFT="$page_shift" LABRUN_SHM_LOCK="$lock" "$@"
	[ "$(id -u)" -eq 0 ] || shift 2
fi

cd /
export LC_ALL=C
# Only root can change users, or grant a capability.
[ "$(id -u)" -eq 0 ] || exec "$@" </dev/null
exec setpriv --reuid="$user" --regid="$(id -g "$user")" --clear-groups "$@" </dev/null
