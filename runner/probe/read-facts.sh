#!/bin/sh
# Prints the kernel's state, each FILE, and the shared mappings of the server in DATADIR; or, where
# that is empty, what the kernel said of its cmdline. Each has a heading "==> NAME <==". What
# cannot be read is left out.
#
# usage: read-facts.sh DATADIR [FILE...]
datadir=$1
shift

mm=/sys/kernel/mm
tail -n +1 /proc/cmdline /proc/sys/kernel/random/boot_id /proc/sys/kernel/osrelease \
	/proc/meminfo /proc/sysvipc/shm \
	"$mm"/hugepages/*/nr_hugepages "$mm"/hugepages/*/surplus_hugepages \
	"$mm/transparent_hugepage/enabled" "$mm/transparent_hugepage/shmem_enabled" \
	"$@" 2>/dev/null

if [ -z "$datadir" ]; then
	printf '\n==> complaints <==\n'
	dmesg | grep -E 'command line parameters|Malformed early|for parameter|Unsupported|Unable to parse'
elif read -r pid <"$datadir/postmaster.pid"; then
	printf '\n==> smaps <==\n'
	sed -n '/^[0-9a-f-]* rw-s /,/^VmFlags:/p' "/proc/$pid/smaps"
fi
exit 0
