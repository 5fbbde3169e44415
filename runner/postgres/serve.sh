#!/bin/sh
# Becomes the PostgreSQL server, so that its log goes straight to the controller.
#
# usage: serve.sh USER RUNDIR CPUS PAGE_SHIFT LOCK NUMA PAGES POSTGRES [ARGUMENT...]
#
# CPUS is a list, or empty for any CPU. Standard input holds the preload library, unless PAGE_SHIFT,
# LOCK, NUMA and PAGES are "0 0 default default".
set -eu
user=$1 rundir=$2 cpus=$3 page_shift=$4 lock=$5 numa=$6 pages=$7
shift 7

# The server trusts whoever reaches its socket, so only its user and root may. That user must own
# nothing else here, since it could then turn what root writes into a link to any file.
group=$(id -g "$user")
[ -d "$rundir" ] || install -d -m 710 -g "$group" "$rundir"
[ -d "$rundir/socket" ] || install -d -m 700 -o "$user" "$rundir/socket"

if [ "$page_shift $lock $numa $pages" != '0 0 default default' ]; then
	cat >"$rundir/shm.so"
	chmod 644 "$rundir/shm.so"
	set -- env LD_PRELOAD="$rundir/shm.so" LABRUN_SHM_PAGE_SHIFT="$page_shift" \
		LABRUN_SHM_LOCK="$lock" LABRUN_SHM_NUMA="$numa" LABRUN_SHM_PAGES="$pages" "$@"
fi
# One fixed address layout would favour one build by chance, and in every trial alike.
[ -z "${LABRUN_FIXED_ADDRESSES-}" ] || set -- setarch linux64 "$@"
[ -z "$cpus" ] || set -- taskset --cpu-list "$cpus" "$@"

# Someone other than root runs a server as themselves, with the rights that they have.
if [ "$(id -u)" -eq 0 ]; then
	# The capability allows SHM_HUGETLB and SHM_LOCK without changing any kernel setting.
	[ "$page_shift$lock" = 00 ] || set -- --inh-caps=+ipc_lock --ambient-caps=+ipc_lock "$@"
	set -- setpriv --reuid="$user" --regid="$group" --clear-groups "$@"
fi

cd /
export LC_ALL=C
exec "$@" </dev/null
