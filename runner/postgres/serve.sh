#!/bin/sh
# Becomes the PostgreSQL server, so that its log goes straight to the controller.
#
# usage: serve.sh USER RUNDIR CPUS PAGE_SHIFT LOCK NUMA PAGES LAYOUT POSTGRES [ARGUMENT...]
#
# CPUS is a list, or empty for any CPU. Standard input holds the preload library, unless PAGE_SHIFT,
# LOCK, NUMA and PAGES are "0 0 default default". LAYOUT is a number that chooses the server's
# addresses, or 0 to let the kernel choose them at random.
set -eu
user=$1 rundir=$2 cpus=$3 page_shift=$4 lock=$5 numa=$6 pages=$7 layout=$8
shift 8

# The server trusts whoever reaches its socket, so only its user and root may. That user must own
# nothing else here, since it could then turn what root writes into a link to any file.
group=$(id -g "$user")
[ -d "$rundir" ] || install -d -m 710 -g "$group" "$rundir"
[ -d "$rundir/socket" ] || install -d -m 700 -o "$user" "$rundir/socket"

if [ "$page_shift $lock $numa $pages" != '0 0 default default' ]; then
	cat >"$rundir/shm.so"
	chmod 644 "$rundir/shm.so"
	export LABRUN_SHM_PAGE_SHIFT="$page_shift" LABRUN_SHM_LOCK="$lock" LABRUN_SHM_NUMA="$numa" \
		LABRUN_SHM_PAGES="$pages"
	# shellcheck disable=SC2016 # the inner shell expands these
	set -- sh -c 'LD_PRELOAD=$0 exec "$@"' "$rundir/shm.so" "$@"
fi
# Without the kernel's randomness, the stack's limit places the libraries and all shared memory, and
# the environment's length places the stack. A container may forbid either, which only adds noise.
# shellcheck disable=SC3045 # every sh has ulimit -Ss
if [ "$layout" -ne 0 ] && setarch linux64 -R true && ulimit -Ss $((131072 + layout % 65536 * 4)); then
	LABRUN_STACK_PADDING=$(printf "%$((layout / 65536 % 4096 + 1))s" .)
	export LABRUN_STACK_PADDING
	set -- setarch linux64 -R "$@"
elif [ -n "${LABRUN_FIXED_ADDRESSES-}" ]; then
	# One layout for all trials would favour one build by chance.
	set -- setarch linux64 "$@"
fi 2>/dev/null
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
