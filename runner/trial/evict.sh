#!/bin/sh
# Has the kernel forget the tables and indexes of a stopped cluster, and nothing else that it has
# cached. Then prints where a block of the largest file came from: "the disk" or "memory".
#
# usage: evict.sh DATADIR
set -eu
cd "$1/base"
export LC_ALL=C

evict() {
	dd if="$1" iflag=nocache count=0 status=none
}

# A child's reads count towards this shell's once the child has ended.
bytes_from_disk() {
	sed -n 's/^read_bytes: //p' "/proc/$$/io"
}

# Only what is written out can be evicted.
sync -f .
# The pattern skips the catalogs, whose names are shorter: a new server reads them anyway.
files=$(find . -type f -size +0 -name '[0-9][0-9][0-9][0-9][0-9]*' -printf '%s %p\n' |
	sort -n | cut -d ' ' -f 2)
for file in $files; do
	evict "$file"
done

before=$(bytes_from_disk)
dd if="$file" of=/dev/null bs=8k count=1 status=none
if [ "$(bytes_from_disk)" -gt "$before" ]; then echo the disk; else echo memory; fi
evict "$file"
