#!/bin/sh
# Second half of a build: installs exact packages from the pool, with no network, and packs
# the tree into a filesystem.
#
# usage: install.sh KIT POOL CUSTOMIZE PACK PACKED
#
# Runs as root of a private mount namespace, where the tree lives in memory: however the build
# ends, it leaves no file that its user could not remove. KIT/resolved lists the packages.
set -eu
export KIT="$1" CUSTOMIZE="$3"
pool=$2 pack=$4 packed=$5
umask 022
hostname labrun # of the private namespace

work=$KIT/work
tree=$work/tree
mkdir -p "$work"
mount -t tmpfs -o mode=755 tmpfs "$work"

mkdir "$work/repository"
while read -r name _ _ sha256 _; do
	ln -s "$pool/$sha256.deb" "$work/repository/$name.deb"
	dpkg-deb --field "$pool/$sha256.deb"
	printf 'Filename: ./%s.deb\nSize: %s\nSHA256: %s\n\n' \
		"$name" "$(stat -c %s "$pool/$sha256.deb")" "$sha256"
done <"$KIT/resolved" >"$work/repository/Packages"

# The repository needs no signature: apt checks each package against the checksum in the list,
# which came from a signed index.
# shellcheck disable=SC2016 # the hooks' shell expands these
mmdebstrap --mode=unshare --variant=essential \
	--include="$(cut -d ' ' -f 1 "$KIT/resolved" | paste -s -d ,)" \
	--dpkgopt="$KIT/dpkg.conf" \
	--setup-hook='sh "$KIT/preconfigure.sh" "$1"' \
	--customize-hook='sh "$KIT/install-kernel-tree.sh" "$1"' \
	--customize-hook='sh "$KIT/$CUSTOMIZE" "$1"' \
	--customize-hook='sh "$KIT/apply-recipe.sh" "$1"' \
	'' "$tree" "deb [trusted=yes] copy://$work/repository ./"

chroot "$tree" sh <"$KIT/scrub.sh"
sh "$KIT/$pack" "$tree" "$packed"
