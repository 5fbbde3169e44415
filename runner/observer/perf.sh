#!/bin/sh
# Samples the call stacks of a server's processes with perf, and of no other process.
#
# usage: perf.sh record FOLDER PERIOD_NS [DATADIR]
#        perf.sh await|stop FOLDER
#        perf.sh check -
#        perf.sh hold FOLDER COMMAND [ARGUMENT...]
#
# `record` makes FOLDER, samples until `stop`, prints what it has, and removes FOLDER. Its output
# begins with lines "labrun NAME VALUE". `await` returns once the samples are being taken. Without a
# DATADIR, `record` samples the command that `hold` becomes, from its first instruction on.
#
# `record` exits with 3 if there is no perf, with 4 if perf is not permitted, and with 5 if the
# samples ended before `stop`. `check` only looks for the first two.
action=$1 folder=$2
shift 2

# perf runs this once its events count, and ends when this does. No signal comes through SSH when
# labrun dies, but the server is then stopped too.
# shellcheck disable=SC2016 # the inner shell expands these
await_stop='
	trap "kill \$! 2>/dev/null; exit 0" HUP INT TERM
	tail --pid="$2" --follow /dev/null &
	echo $$ >"$1/waiter"
	: >"$1/began"
	[ -e "$1/held" ] || : >"$1.ready"
	wait'

can_count() {
	perf stat -x, -e "$1" true 2>&1 </dev/null | grep -q '^[0-9.]*[1-9][0-9.]*,'
}

# A process that the postmaster starts later inherits perf's events. Those that run must be named.
# The children of `hold` are left out, since perf refuses a process that has ended meanwhile.
list_processes() {
	[ -z "$datadir" ] ||
		grep -ls "^PPid:[[:space:]]*$postmaster\$" /proc/[0-9]*/status | cut -d / -f 3 | tr '\n' ,
	echo "$postmaster"
}

# try_recording BUFFER OPTION...: fails if perf does not begin.
# Optimised code has no frame pointers, so perf copies the stack and unwinds it afterwards.
try_recording() {
	perf record --quiet --output="$samples/data" --no-buildid --no-buildid-cache --no-bpf-event \
		--max-size=1G --call-graph=dwarf,16384 --pid="$(list_processes)" --mmap-pages "$@" \
		-- sh -c "$await_stop" sh "$folder" "$postmaster" </dev/null >&2
	rm -f "$folder/waiter"
	[ -e "$folder/began" ]
}

# record_with EVENT OPTION...
# An ordinary user may lock only a small buffer, and a process may end just as perf attaches to it.
record_with() {
	event=$1
	shift
	large=2M
	[ "$(getconf _NPROCESSORS_ONLN)" -le 32 ] || large=512K
	for buffer in "$large" "$large" 512K 128K; do
		try_recording "$buffer" "$@" && echo "labrun event $event" && return
	done
	return 1
}

await_held_command() {
	: >"$folder.ready"
	tries=0
	until [ -s "$folder/held" ]; do
		[ $((tries += 1)) -le 15000 ] && sleep 0.02 || return
	done
	read -r postmaster <"$folder/held"
}

# On a disk, the samples would count as its writes. A container's /dev/shm may be too small for them.
make_samples_folder() {
	if [ "$(stat -f -c %T "$folder")" != tmpfs ] && [ -w /dev/shm ] &&
		[ $(($(stat -f -c '%a * %S' /dev/shm))) -ge $((1 << 30)) ]; then
		samples=$(mktemp -d /dev/shm/labrun-perf.XXXXXX)
	else
		mkdir "$samples"
	fi
}

# `await` must return even if perf never began, and `hold` must then find no FOLDER.
clean_up() {
	rm -rf "$samples"
	if [ -e "$folder/held" ] || [ -e "$folder/began" ]; then
		rm -rf "$folder"
	else
		rm -rf "$folder"
		: >"$folder.ready"
	fi
}

# Sets `modes` to u, or to uk if the kernel may be sampled too.
check() {
	export LC_ALL=C PERF_CONFIG=/dev/null DEBUGINFOD_URLS=
	perf version >/dev/null 2>&1 || exit 3
	echo "labrun paranoid $(cat /proc/sys/kernel/perf_event_paranoid)"
	echo "labrun user $(id -u)"
	if can_count cpu-clock:k; then
		modes=uk
	elif can_count cpu-clock:u; then
		modes=u
	else
		exit 4
	fi
	echo "labrun modes $modes"
}

record() {
	period=$1 datadir=${2-}
	samples=$folder/samples
	trap clean_up EXIT
	trap 'exit 1' HUP INT PIPE TERM
	mkdir -m 700 "$folder" || exit
	check
	make_samples_folder || exit
	# Newer kernels refuse an ordinary user's event unless its stacks exclude the kernel as well.
	if [ "$modes" = u ]; then set -- --user-callchains; else set --; fi
	has_counters=false
	can_count cycles:u && has_counters=true

	if [ -n "$datadir" ]; then
		read -r postmaster <"$datadir/postmaster.pid" || exit
	else
		await_held_command || exit
	fi
	# A counter also sees the kernel while interrupts are off. The clock beside it gives the time
	# for which its samples stand, so the guess of 3 GHz only sets their number.
	{ $has_counters && record_with cycles "$@" \
		-e "cycles/period=$((3 * period)),name=labrun_stack/$modes" \
		-e "cpu-clock/period=$period,name=labrun_clock,call-graph=no/$modes"; } ||
		record_with cpu-clock "$@" -e "cpu-clock/period=$period,name=labrun_stack/$modes" || exit
	[ -e "$folder/stopped" ] || exit 5
	perf script --input="$samples/data" --no-inline --show-lost-events \
		--fields=comm,pid,event,ip,sym,dso </dev/null
}

case $action in
check)
	check
	;;
record)
	record "$@"
	;;
await)
	until [ -e "$folder.ready" ]; do sleep 0.02; done
	rm "$folder.ready"
	;;
hold)
	if [ -d "$folder" ]; then
		echo $$ >"$folder/held"
		while [ -d "$folder" ] && [ ! -e "$folder/began" ]; do sleep 0.02; done
	fi
	exec "$@"
	;;
stop)
	if [ -s "$folder/waiter" ] && read -r waiter <"$folder/waiter"; then
		: >"$folder/stopped"
		kill "$waiter"
	fi
	;;
esac
