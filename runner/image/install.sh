#!/bin/sh
# Second half of a build: installs exact packages from the pool, with no network, and packs
# the tree into a filesystem.
#
# usage: install.sh KIT POOL CUSTOMIZE PACK PACKED [QEMU ARGUMENT...]
#
# Runs as root of a private mount namespace, where the tree lives in memory: however the build
# ends, it leaves no file that its user could not remove. KIT/resolved lists the packages. QEMU is
# given if this machine cannot run the tree's programs.
set -eu
export KIT="$1" CUSTOMIZE="$3"
pool=$2 pack=$4 packed=$5
shift 5
umask 022
hostname labrun # of the private namespace

work=$KIT/work
tree=$work/tree
mkdir -p "$work"
mount -t tmpfs -o mode=755 tmpfs "$work"

mkdir "$work/repository"
while read -r name _ _ sha256 _; do
	deb=$work/repository/$name.deb
	if [ $# -eq 0 ]; then
		ln -s "$pool/$sha256.deb" "$deb"
	else
		sh "$KIT/uncompress-deb.sh" "$pool/$sha256.deb" "$deb"
		sha256=$(sha256sum <"$deb" | cut -d ' ' -f 1)
	fi
	dpkg-deb --field "$deb"
	printf 'Filename: ./%s.deb\nSize: %s\nSHA256: %s\n\n' "$name" "$(stat -L -c %s "$deb")" "$sha256"
done <"$KIT/resolved" >"$work/repository/Packages"

# The repository needs no signature: each package has the checksum in KIT/resolved, which came from
# a signed index.
# shellcheck disable=SC2016 # the hooks' shell expands these
bootstrap() {
	mmdebstrap --mode=unshare --architectures="$(cat "$KIT/architecture")" \
		--dpkgopt="$KIT/dpkg.conf" --setup-hook='sh "$KIT/preconfigure.sh" "$1"' "$@" \
		'' "$tree" "deb [trusted=yes] copy://$work/repository ./"
}

# shellcheck disable=SC2016 # the hooks' shell expands these
if [ $# -eq 0 ]; then
	bootstrap --variant=essential --include="$(cut -d ' ' -f 1 "$KIT/resolved" | paste -s -d ,)" \
		--customize-hook='sh "$KIT/customize-tree.sh" "$1"'
	sh "$KIT/finish-tree.sh" "$tree"
else
	bootstrap --variant=extract --include='?essential' --include=apt,kmod,mount --skip=cleanup \
		--extract-hook='echo "$MMDEBSTRAP_ESSENTIAL" >"$KIT/unpacked"' \
		--extract-hook='cut -d " " -f 1 "$KIT/resolved" |
			APT_CONFIG=$MMDEBSTRAP_APT_CONFIG xargs apt-get -qq --download-only install'
	rm -r "$work/repository"
	sh "$KIT/install-in-vm.sh" "$tree" "$packed.vm" "$@"
fi
sh "$KIT/$pack" "$tree" "$packed"
