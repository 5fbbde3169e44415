#!/bin/sh
# Waits until this boot has finished and gone quiet, then sets governor and turbo, unless empty.
#
# usage: settle.sh CPU_FOLDER GOVERNOR 0|1|''
set -eu
cpu=$1 governor=$2 turbo=$3

# Sets $work to the busy ticks so far: a CPU has 100 each second. Waiting for a disk counts as busy.
work_so_far() {
	read -r _ user nice system _ iowait irq softirq _ </proc/stat
	work=$((user + nice + system + iowait + irq + softirq))
}

# A driver may refuse even the value that it has, as intel_pstate does once the BIOS has set turbo.
set_and_check() {
	[ "$(cat "$1" 2>/dev/null)" != "$2" ] || return 0
	echo "$2" >"$1" && [ "$(cat "$1")" = "$2" ] && return
	echo "$1 did not take the value $2" >&2
	exit 1
}

timeout 600 systemctl is-system-running --wait >/dev/null 2>&1 || true

# Quiet is two seconds in a row with less than a fifth of one CPU at work.
quiet=0 seconds=0
work_so_far
while [ $quiet -lt 2 ]; do
	before=$work
	sleep 1
	work_so_far
	quiet=$((work - before < 20 ? quiet + 1 : 0))
	[ $((seconds += 1)) -lt 120 ] || { echo "busy=$((work - before))" && break; }
done

# The governor and turbo are set last, so that no service of the host overrides them.
if [ -n "$governor" ]; then
	for policy in "$cpu"/cpufreq/policy*; do
		# The governor of a CPU that is offline cannot be set.
		[ -e "$policy" ] && [ -z "$(cat "$policy/affected_cpus")" ] && continue
		set_and_check "$policy/scaling_governor" "$governor"
	done
fi
if [ -n "$turbo" ] && [ -e "$cpu/intel_pstate/no_turbo" ]; then
	set_and_check "$cpu/intel_pstate/no_turbo" $((1 - turbo))
elif [ "$turbo" = 0 ] && [ ! -e "$cpu/cpufreq/boost" ] && ! grep -qwE 'ida|cpb|hypervisor' /proc/cpuinfo; then
	: # The firmware has turned turbo off, so the CPU shows none and the kernel has no switch.
elif [ -n "$turbo" ]; then
	set_and_check "$cpu/cpufreq/boost" "$turbo"
fi

echo "other_postgres=$(grep -slxE 'postgres|postmaster' /proc/[0-9]*/comm | head -n 1)"
