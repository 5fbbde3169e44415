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

# download PATH SHA256
download() {
	for url in $urls; do
		rm -f "$WORK/download"
		if /usr/lib/apt/apt-helper -o Acquire::Retries=0 download-file \
			"${url%/}/$1" "$WORK/download" "SHA256:$2" >&2; then
			pool_add "$WORK/download"
			return
		fi
	done
	return 1
}

[ ! -e "$KIT/kernel.deb" ] || pool_add "$KIT/kernel.deb"
while read -r name version _ sha256 path; do
	pool_has "$sha256" || download "$path" "$sha256" </dev/null || echo "$name $version"
done <"$KIT/resolved" >"$KIT/missing"
