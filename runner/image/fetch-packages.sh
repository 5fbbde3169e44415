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

# The packages that come from no index: their files, and their paths for the lock.
: >files
[ ! -e "$KIT/kernel.deb" ] || echo "$KIT/kernel.deb kernel.deb" >files
sed 's/ [^ ]*$//' files | cat - "$KIT/wanted" >requests

resolve() {
	xargs -d '\n' apt-get -q --yes --print-uris -o Acquire::ForceHash=SHA256 install <requests >uris
}
if ! resolve 2>/dev/null; then
	sh "$KIT/add-needs.sh" requests
	resolve || {
		cat uris
		exit 1
	}
fi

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

while read -r line; do
	file=${line% *}
	pool_add "$file"
	# shellcheck disable=SC2016 # dpkg-deb expands these
	identity=$(dpkg-deb --show --showformat='${Package} ${Version} ${Architecture}' "$file")
	sed -i "/^${identity%% *} /d" resolved
	echo "$identity $(sha256sum <"$file" | cut -d ' ' -f 1) ${line##* }" >>resolved
done <files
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
