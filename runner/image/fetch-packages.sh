#!/bin/sh
# Resolves a recipe's packages and downloads those that the pool lacks or holds damaged.
#
# Runs under with-apt.sh. Writes KIT/resolved, a line for each package:
# name version architecture sha256 path.
set -eu
# shellcheck source=runner/image/pool.sh
. "$KIT/pool.sh"
cd "$WORK"

# This fails for an index that is unsigned, or signed with another key.
apt-get -q update --error-on=any

set --
[ ! -e "$KIT/kernel.deb" ] || set -- "$KIT/kernel.deb"
while read -r request; do
	set -- "$@" "$request"
done <"$KIT/wanted"
apt-get -q --yes --print-uris -o Acquire::ForceHash=SHA256 install "$@" >uris || {
	cat uris
	exit 1
}

# apt prints: 'URI' NAME_VERSION_ARCHITECTURE.deb SIZE SHA256:HASH
grep "^'" uris | grep -v "^'file:" |
	sed "s/^'.*' \([^_]*\)_\([^_]*\)_\([^_]*\)\.deb [0-9]* SHA256:/\1 \2 \3 /; s/%3a/:/" >chosen
# The index has each path without the mirror, which a lock must not name.
awk '{ print $1 "=" $2 }' chosen | xargs apt-cache show | awk '
	$1 == "Filename:" { path = $2 }
	$1 == "SHA256:" { sha256 = $2 }
	NF == 0 { print sha256, path }' >paths
awk 'NR == FNR { path[$1] = $2; next } { print $0, path[$4] }' paths chosen >resolved
if awk 'NF != 5' resolved | grep .; then
	echo "E: the index gives no SHA-256 for the packages above"
	exit 1
fi

if [ -e "$KIT/kernel.deb" ]; then
	pool_add "$KIT/kernel.deb"
	# shellcheck disable=SC2016 # dpkg-deb expands these
	identity=$(dpkg-deb --show --showformat='${Package} ${Version} ${Architecture}' "$KIT/kernel.deb")
	sed -i "/^${identity%% *} /d" resolved
	echo "$identity $(sha256sum <"$KIT/kernel.deb" | cut -d ' ' -f 1) kernel.deb" >>resolved
fi
sort resolved >"$KIT/resolved"

set --
while read -r name version _ sha256 _; do
	pool_has "$sha256" || set -- "$@" "$name=$version"
done <"$KIT/resolved"
[ $# -gt 0 ] || exit 0

mkdir downloads
cd downloads
apt-get -q download "$@"
for deb in ./*.deb; do
	pool_add "$deb"
done
