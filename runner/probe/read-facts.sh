#!/bin/sh
# Prints the kernel's state, each FILE, and how the server in DATADIR runs. With an empty DATADIR,
# it describes the machine and the kernel's complaints about its cmdline in place of a server.
# Each fact has a heading "==> NAME <==". What cannot be read is left out.
#
# usage: read-facts.sh DATADIR [FILE...]
datadir=$1
shift

mm=/sys/kernel/mm cpu=/sys/devices/system/cpu node=/sys/devices/system/node
[ -n "$datadir" ] || set -- "$@" "$cpu/online" "$cpu/smt/active" "$cpu"/vulnerabilities/* \
	"$cpu"/cpufreq/policy*/scaling_governor "$cpu/cpufreq/boost" "$cpu/intel_pstate/no_turbo" \
	"$node"/node*/cpulist
# This adds the parameters of each module that the cmdline names, as in zswap.enabled=1.
[ -n "$datadir" ] || for module in $(tr ' -' '\n_' </proc/cmdline | sed -n 's/^\(\w*\)\..*/\1/p'); do
	set -- "$@" /sys/module/"$module"/parameters/*
done
tail -n +1 /proc/cmdline /proc/sys/kernel/random/boot_id /proc/sys/kernel/osrelease \
	/proc/meminfo /proc/sysvipc/shm \
	"$mm"/hugepages/*/nr_hugepages "$mm"/hugepages/*/surplus_hugepages \
	"$mm/transparent_hugepage/enabled" "$mm/transparent_hugepage/shmem_enabled" \
	"$node/has_memory" "$node"/node*/meminfo \
	"$node"/node*/hugepages/*/nr_hugepages "$node"/node*/hugepages/*/free_hugepages \
	"$@" 2>/dev/null

if [ -z "$datadir" ]; then
	printf '\n==> processors <==\n'
	grep -E '^(model name|microcode|flags|CPU (implementer|part))' /proc/cpuinfo | awk '!seen[$0]++'
	# On arm64, that file has neither a name nor a flag for a hypervisor.
	if grep -q '^CPU part' /proc/cpuinfo; then
		LC_ALL=C lscpu | sed -n 's/^ *Model name: *\([^ -]\)/core name: \1/p'
		systemd-detect-virt --vm | sed 's/^/hypervisor: /'
	fi 2>/dev/null
	printf '\n==> base page <==\n'
	grep -m 1 KernelPageSize /proc/self/smaps
	# The first answer counts. Only a kernel whose mode is fixed is judged by its configuration.
	printf '\n==> preemption <==\n'
	log=$(dmesg) config=/boot/config-$(uname -r)
	{
		sed -n 's/.*(\(.*\)).*/\1/p' /sys/kernel/debug/sched/preempt
		printf '%s\n' "$log" | sed -n 's/.*Dynamic Preempt: \([a-z]*\)$/\1/p' | tail -n 1
		grep -q '^CONFIG_PREEMPT_DYNAMIC=y' "$config" ||
			sed -En 's/^CONFIG_PREEMPT=y/full/p; s/^CONFIG_PREEMPT_(NONE|VOLUNTARY|LAZY)=y/\L\1/p' "$config"
	} 2>/dev/null | head -n 1
	printf '\n==> complaints <==\n'
	printf '%s\n' "$log" | grep -E -e 'command line parameters|unknown parameter|Malformed early|for parameter' \
		-e 'Unsupported|Unable to parse|Preempt: unsupported'
elif read -r pid <"$datadir/postmaster.pid"; then
	printf '\n==> smaps <==\n'
	sed -n '/^[0-9a-f-]* rw-s /,/^VmFlags:/p' "/proc/$pid/smaps"
	printf '\n==> mapped files <==\n'
	(cd "/proc/$pid/map_files" && stat --dereference --format '%n %b' -- *) 2>/dev/null
	printf '\n==> postmaster <==\n'
	grep -shE '_allowed_list:|deleted' "/proc/$pid/status" "/proc/$pid/numa_maps"
	printf '\n==> filesystem <==\n'
	findmnt --noheadings --first-only --output FSTYPE --target "$datadir"
fi
exit 0
