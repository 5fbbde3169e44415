#!/bin/sh
# Compiles PostgreSQL and its contrib modules in the folder SOURCE, and installs them under DESTDIR.
# Builds for VMs, for hosts and for --local all run this, and what it prints is their log.
#
# usage: compile.sh SOURCE DESTDIR CONFIGURE_ARGUMENT...
set -eu
source=$1 destdir=$2
shift 2
cd "$source"

# Times in an archive do not tell whether its generated files are stale, so make them all again.
find . \( -name '*.[yl]' -o -name '*.p[lm]' \) -exec touch {} +

./configure "$@"
# Only the top Makefile knows each version's parts and their order. It makes generated-headers
# first, which a parallel make of a single part would race with.
for part in . contrib; do
	make --jobs="$(nproc)" --output-sync --no-print-directory --directory="$part" all
done
for part in . contrib; do
	make --silent --directory="$part" DESTDIR="$destdir" install
done
