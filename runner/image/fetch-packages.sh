#!/bin/sh
# Resolves a recipe's packages and downloads those that the pool lacks or holds damaged.
#
# usage: fetch-packages.sh WORK POOL PACKAGE...
#
# Runs as a hook of mmdebstrap, whose apt has the recipe's sources and has checked their
# signatures. Writes WORK/resolved, a line for each package: name version architecture sha256.
set -eu
work=$1 pool=$2
shift 2
export APT_CONFIG="$MMDEBSTRAP_APT_CONFIG"

# apt prints: 'URI' NAME_VERSION_ARCHITECTURE.deb SIZE SHA256:HASH
apt-get -qq --print-uris -o Acquire::ForceHash=SHA256 install "$@" >"$work/uris"
sed -n "s/^'.*' \([^_]*\)_\([^_]*\)_\([^_]*\)\.deb [0-9]* SHA256:/\1 \2 \3 /p" "$work/uris" |
	sed 's/%3a/:/' | sort >"$work/resolved"

set --
while read -r name version _ sha256; do
	if echo "$sha256  $pool/$sha256.deb" | sha256sum --check --status 2>/dev/null; then
		touch "$pool/$sha256.deb" # the time of last use
	else
		set -- "$@" "$name=$version"
	fi
done <"$work/resolved"
[ $# -gt 0 ] || exit 0

mkdir "$work/downloads"
cd "$work/downloads"
apt-get -q -o APT::Sandbox::User=root download "$@"
for deb in *.deb; do
	sha256=$(sha256sum <"$deb")
	pooled=$pool/${sha256%% *}.deb
	cp "./$deb" "$pooled.partial"
	mv "$pooled.partial" "$pooled"
done
