#!/bin/sh
# Ends what still runs in a data directory, and removes the shared memory that it leaves. Neither a
# killed server nor an interrupted initdb does that itself, and a new cluster would never find it.
#
# usage: undo-cluster.sh DATADIR
#
# The script removes only what provably belongs to this cluster. PostgreSQL writes the directory's
# device and inode into its main System V segment. That segment names the control segment, which
# lists the dynamic segments.
set -eu
datadir=$1
export LC_ALL=C
SEGMENT_MAGIC=679834894 CONTROL_MAGIC=2588949810 SEMAPHORE_MAGIC=537
QUIT_SECONDS=3 KILL_SECONDS=300

[ -d "$datadir" ] || exit 0
owner=$(stat -c %u "$datadir")

# The server's user controls all that is read here, so the script acts on it as that user, not root.
as_owner() {
	setpriv --reuid="$owner" "$@"
}

# Backends and a pooler work in the directory; initdb, and a postmaster that is starting, only name it.
cluster_processes() {
	naming=$(grep -lszxF -e "$datadir" -e "--pgdata=$datadir" /proc/[0-9]*/cmdline || true)
	for process in /proc/[0-9]*; do
		# shellcheck disable=SC3013 # every sh has -ef
		[ "$process/cwd" -ef "$datadir" ] || [ "${naming#*"$process/"}" != "$naming" ] || continue
		case $(cat "$process/comm"):$(stat -c %u "$process") in
		postgres:"$owner" | postmaster:"$owner" | initdb:"$owner" | pgbouncer:"$owner") echo "${process#/proc/}" ;;
		esac
	done 2>/dev/null
}

end_processes() {
	began=$(date +%s) signal=QUIT
	while ids=$(cluster_processes) && [ -n "$ids" ]; do
		waited=$(($(date +%s) - began))
		[ $waited -lt $QUIT_SECONDS ] || signal=KILL
		if [ $waited -gt $KILL_SECONDS ]; then
			echo "PostgreSQL does not end in $datadir" >&2
			exit 1
		fi
		# shellcheck disable=SC2086 # one word for each process
		kill -s $signal $ids 2>/dev/null || true
		sleep 0.1
	done
}

# Prints the key, id and size of each of the owner's System V segments that no process has attached.
idle_segments() {
	awk -v owner="$owner" 'NR > 1 && $7 == 0 && $8 == owner { print $1, $2, $4 }' /proc/sysvipc/shm
}

# read_segment ID BYTES: prints the start of a segment. No standard utility reads System V memory.
read_segment() {
	# shellcheck disable=SC2016 # Perl's variables
	as_owner perl -e 'print $bytes if shmread $ARGV[0], $bytes, 0, $ARGV[1]' "$1" "$2"
}

# numbers BYTES: prints standard input as unsigned numbers of that size, on one line.
numbers() {
	od --address-radix=n --output-duplicates --format="u$1" | awk '{ $1 = $1; printf "%s ", $0 }'
}

# A control segment is a header and equal slots, whose size differs between versions. A slot starts
# with a handle and a count of its users. Prints the handles in use, and then its own.
listed_handles() {
	numbers 4 | awk -v magic=$CONTROL_MAGIC -v own="$1" '$1 == magic && $2 <= $3 && $3 > 0 {
		width = int((NF - 3) / $3)
		for (slot = 0; slot < $2; slot++) {
			at = NF - ($3 - slot) * width + 1
			if ($(at + 1) > 0) print $at
		}
		print own
	}'
}

remove_posix_segments() {
	control=/dev/shm/PostgreSQL.$1
	[ -f "$control" ] || return 0
	for handle in $(as_owner cat "$control" | listed_handles "$1"); do
		as_owner rm -f "/dev/shm/PostgreSQL.$handle"
	done
}

# Prints the id and size of a dynamic System V segment, whose key is its handle without the sign.
segment_of_handle() {
	idle_segments | awk -v key=$(($1 < 1 << 31 ? $1 : (1 << 32) - $1)) '$1 == key { print $2, $3 }'
}

remove_sysv_segments() {
	control=$(segment_of_handle "$1")
	[ -n "$control" ] || return 0
	for handle in $(read_segment "${control% *}" "${control#* }" | listed_handles "$1"); do
		segment=$(segment_of_handle "$handle")
		[ -z "$segment" ] || as_owner ipcrm --shmem-id "${segment% *}"
	done
}

# Before version 10, semaphores are System V's. The last one of each set names its creator.
remove_semaphores() {
	creator=$1
	! grep -qs . "/proc/$creator/cmdline" || return 0
	awk -v owner="$owner" 'NR > 1 && $5 == owner { print $2 }' /proc/sysvipc/sem | while read -r set; do
		mark=$(ipcs --semaphores --id "$set" | awk 'NF == 5 { last = $2 " " $5 } END { print last }')
		[ "$mark" != "$SEMAPHORE_MAGIC $creator" ] || as_owner ipcrm --semaphore-id "$set"
	done
}

# remove_if_ours ID SIZE
remove_if_ours() {
	id=$1 header_bytes=$(($2 < 56 ? $2 : 56))
	read_segment "$id" $header_bytes | numbers 8 | grep -qF " $(stat -c '%d %i' "$datadir") " || return 0
	# shellcheck disable=SC2046 # the header's fields
	set -- $(read_segment "$id" $header_bytes | numbers 4)
	[ "${1-}" = $SEGMENT_MAGIC ] || return 0
	remove_posix_segments "$7"
	remove_sysv_segments "$7"
	remove_semaphores "$2"
	# The main segment goes last, since it is the only proof that the others are this cluster's.
	as_owner ipcrm --shmem-id "$id"
}

end_processes
idle_segments | while read -r _ id size; do
	remove_if_ours "$id" "$size"
done
