#!/bin/sh
# Runs and controls a private pgbouncer for the cluster in DATADIR.
#
# usage: pooler.sh version
#        pooler.sh run DATADIR RUNDIR CPUS    (standard input holds its one user, then its settings)
#        pooler.sh stop DATADIR
#
# `version` prints nothing if there is no pgbouncer. `run` becomes it, so that its log goes straight
# to the controller. `stop` first prints its /proc/PID/stat.
set -eu
export PATH="$PATH:/usr/local/sbin:/usr/sbin" LC_ALL=C

case $1 in
version)
	! command -v pgbouncer >/dev/null || pgbouncer --version | sed -n '1s/^[^0-9]*//p'
	;;
run)
	datadir=$2 rundir=$3 cpus=$4
	owner=$(stat -c %u "$datadir")
	set -- pgbouncer "$rundir/pgbouncer.ini"
	[ -z "$cpus" ] || set -- taskset --cpu-list "$cpus" "$@"
	[ "$(id -u)" -ne 0 ] ||
		set -- setpriv --reuid="$owner" --regid="$(id -g "$owner")" --clear-groups "$@"

	# The first line is that of the users' file, which may hold a password. Without cat,
	# install would read a file on standard input from its start.
	read -r user
	echo "$user" | install -m 400 -o "$owner" /dev/stdin "$rundir/pgbouncer.users"
	cat | install -m 400 -o "$owner" /dev/stdin "$rundir/pgbouncer.ini"

	# Each client takes a file, and the QUIT that ends what a killed labrun left must dump no core.
	# shellcheck disable=SC3045 # every sh has these options
	ulimit -Sn "$(ulimit -Hn)" && ulimit -c 0
	# By this folder, undo-cluster.sh finds the pooler along with its server.
	cd "$datadir"
	exec "$@" </dev/null
	;;
stop)
	read -r pid <"$2/pgbouncer.pid" || [ -n "$pid" ]
	rm "$2/pgbouncer.pid"
	# The server's user writes that file, so the signal is sent with that user's rights, not root's.
	# shellcheck disable=SC2016 # the inner shell expands these
	exec setpriv --reuid="$(stat -c %u "$2")" sh -ec 'cat "/proc/$1/stat"; kill -s KILL "$1"' sh "$pid"
	;;
esac
