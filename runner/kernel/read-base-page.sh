#!/bin/sh
# Prints the size in kB of the base pages of an arm64 kernel, or nothing if its file does not say.
# The file holds an Image: plain, compressed, or compressed inside a loader for EFI (zboot).
#
# usage: read-base-page.sh KERNEL
kernel=$1

bytes_at() {
	od -An -v -tx1 -j "$1" -N 4 "$kernel" | tr -d ' '
}

start=0
[ "$(bytes_at 4)" != 7a696d67 ] || start=$(($(od -An -tu4 -j 8 -N 4 "$kernel"))) # "zimg"
case $(bytes_at "$start") in
1f8b*) unpack='gzip -dc' ;;
28b52ffd) unpack='zstd -dc' ;;
*) unpack='cat' ;;
esac

# The header has "ARM\x64" at byte 56, and the page size in bits 1 and 2 of byte 24.
tail -c "+$((start + 1))" "$kernel" | $unpack | od -An -v -tu1 -w64 -N 64 |
	awk '$57 $58 $59 $60 == "658277100" && (size = int($25 / 2) % 4) { print 4 ^ size }'
