#!/bin/sh
# Runs a driver's CLIENT and exits as it does. What the run cost follows its output, in parts under
# headings "==> NAME <==". What cannot be read is left empty.
#
# usage: observe.sh alone|shared FOLDER DATADIR PAUSE LOG_BLOCKS REDUCER CLIENT [ARGUMENT...]
#
# This script makes FOLDER and removes it. The client may write FOLDER/log.*, of at most LOG_BLOCKS
# each, for the awk program REDUCER. Nothing else runs beside the client, except for a look at the
# page tables every PAUSE seconds. On a kernel that is `shared` with other variants, the page tables
# are the server's and not the machine's, and TLB misses are not counted.
kernel=$1 folder=$2 datadir=$3 pause=$4 log_blocks=$5 reducer=$6
shift 6
export LC_ALL=C

trap 'rm -rf "$folder"' EXIT
trap 'exit 1' HUP INT PIPE TERM
mkdir "$folder" || exit
# DATADIR is empty on a machine without the server. No process has the id 0.
postmaster=0
[ -z "$datadir" ] || read -r postmaster <"$datadir/postmaster.pid" || exit

heading() {
	printf '\n==> %s <==\n' "$1"
}

show_machine() {
	heading "machine $1"
	grep -hE '^(cpu|ctxt |pswp|[0-9])' /proc/uptime /proc/stat /proc/vmstat
}

# Not every kernel lists a process's children.
show_children() {
	children=
	read -r children <"/proc/$postmaster/task/$postmaster/children"
	if [ -n "$children" ]; then
		set --
		for child in $children; do
			set -- "$@" "/proc/$child/stat"
		done
	else
		set -- /proc/[0-9]*/stat
	fi
	grep -hs ") . $postmaster " /dev/null "$@"
}

# A child's counts move to the postmaster's when it is reaped, so this reads again if one was.
show_server() {
	heading "server $1"
	tries=0
	while [ $((tries += 1)) -le 100 ] && read -r first <"/proc/$postmaster/stat"; do
		others=$(show_children)
		read -r second <"/proc/$postmaster/stat"
		if [ "$first" = "$second" ]; then
			printf '%s\n' "$first" "$others"
			return
		fi
	done
} 2>/dev/null

# Sums the CPU time of the programs that are not labrun's, with that of their ended children. All of
# labrun's descend from the nearest ancestor that this script and the server have in common. The
# kernel's threads, which descend from kthreadd, mostly work for the server.
show_others() {
	heading "others $1"
	cat /proc/[0-9]*/stat 2>/dev/null | awk -v script=$$ -v server="$postmaster" '
		{
			id = $1
			if ($2 == "(kthreadd)") kernel = id
			sub(/.*\) /, "")
			parent[id] = $2
			ticks[id] = $12 + $13 + $14 + $15
		}
		END {
			for (id = script; id in parent; id = parent[id]) above[id] = 1
			for (ours = server; ours in parent && !(ours in above); ) ours = parent[ours]
			if (!(ours in above)) exit
			for (process in ticks) {
				for (id = process; id in parent && id != ours && id != kernel; ) id = parent[id]
				if (!(id in parent)) sum += ticks[process]
			}
			printf "ticks %.0f\n", sum
		}'
}

show_kernel_errors() {
	heading "kernel errors $1"
	dmesg -r 2>/dev/null | grep -E '^<[0-3]>|^<4>.*(WARNING:|allocation failure)' | tail -n 20
}

show_page_tables() {
	if [ "$kernel" = alone ]; then
		grep ^PageTables: /proc/meminfo
		return
	fi
	read -r children <"/proc/$postmaster/task/$postmaster/children"
	set --
	for process in $postmaster $children; do
		set -- "$@" "/proc/$process/status"
	done
	grep -hs ^VmPTE: "$@" | awk '{ kb += $2 } END { print "PageTables:", kb }'
}

# This loop's input closes when the client ends, so nothing has to stop the loop.
watch_page_tables() {
	heading "page tables"
	while
		timeout --foreground "$pause" cat
		[ $? -eq 124 ]
	do
		show_page_tables
	done
}

run_client() {
	# With the signal ignored, a full log only stops growing.
	trap '' XFSZ
	ulimit -f "$log_blocks"
	"$@" >&3 3>&-
	echo $? >"$folder/exit-code"
	read -r stat </proc/self/stat
	{ heading client && echo "$stat"; } >"$folder/client"
}

# The clients of all variants get the same addresses, so that none is faster by luck.
if [ "$kernel" = shared ] && setarch linux64 -R true 2>/dev/null; then
	set -- setarch linux64 -R "$@"
fi
if [ "$kernel" = alone ] && command -v perf >/dev/null &&
	perf stat -a -x, -e dTLB-load-misses true 2>&1 </dev/null | grep -q '^[0-9]*,'; then
	set -- perf stat -a -x, -e dTLB-load-misses -o "$folder/perf" -- "$@"
fi

{ show_kernel_errors before && show_others before; } >"$folder/errors" &
{
	show_server before
	wait
	show_machine before
} >"$folder/before"

exec 3>&1
run_client "$@" | watch_page_tables >"$folder/during"

heading observed
show_machine after
cd "$folder" || exit
{ show_others after && heading latencies && awk "$reducer" log.* 2>/dev/null; } >histogram &
show_server after
show_kernel_errors after
wait
cat errors before during client histogram
heading perf
[ ! -e perf ] || cat perf

read -r exit_code <exit-code
exit "${exit_code:-1}"
