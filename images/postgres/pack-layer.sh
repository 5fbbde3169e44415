#!/bin/sh
# Packs what a compile step installed under DESTDIR, all of which must lie below PREFIX.
#
# usage: pack-layer.sh DESTDIR PREFIX CONTEXT
#
# Leaves CONTEXT/installed.tar, and CONTEXT/files with the checksum of each file but the headers.
# Exit code 65 blames the source.
set -eu
destdir=$1 prefix=$2 context=$3

mkdir -p "$destdir$prefix"
all=$(find "$destdir" ! -type d | wc -l)
cd "$destdir$prefix"
if [ "$all" -eq 0 ] || [ "$all" -ne "$(find . ! -type d | wc -l)" ]; then
	echo "error: the build installed nothing, or files outside PostgreSQL's folders" >&2
	exit 65
fi
chmod -R go+rX .
find . -path ./include -prune -o -type f -print0 | sort -z | xargs -0 -r sha256sum >"$context/files"
tar --create --file="$context/installed.tar" .
