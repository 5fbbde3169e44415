#!/bin/sh
# Downloads the packages of KIT/resolved that the pool lacks, and lists in KIT/missing those that
# no source has. With a full pool it uses no network.
#
# usage: fetch-locked.sh SOURCES_LIST    (under with-apt.sh)
#
# It reads no index, since mirrors drop old versions from theirs, and a snapshot's has expired.
# The lock's checksums came from a signed one.
set -eu
# shellcheck source=runner/image/pool.sh
. "$KIT/pool.sh"
urls=$(grep -o '[^ ]*://[^ ]*' "$1" | awk '!seen[$0]++')
set -f

[ ! -e "$KIT/kernel.deb" ] || pool_add "$KIT/kernel.deb"
while read -r name version _ sha256 path; do
	# shellcheck disable=SC2086 # each URL is a word
	pool_has "$sha256" || pool_download "$path" "$sha256" $urls </dev/null || echo "$name $version"
done <"$KIT/resolved" >"$KIT/missing"
