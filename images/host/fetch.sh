#!/bin/sh
# Brings into the pool the packages of the VM's image, which KIT/vm-packages lists, and those that a
# server needs besides. Writes them all to KIT/resolved.
#
# usage: fetch.sh SOURCES_LIST    (under with-apt.sh)
set -eu
list=$1 kept=$WORK/kept

# A cloud kernel lacks the drivers for hardware, so the generic one takes its place.
[ -e "$KIT/kernel.deb" ] || sed -i '/^linux-[^ ]*-cloud-/d' "$KIT/vm-packages"
cp "$KIT/vm-packages" "$kept"
cp "$kept" "$KIT/resolved"
sh "$KIT/fetch-locked.sh" "$list"
if sed "s/^/E: no mirror still has this package of the VM's image: /" "$KIT/missing" | grep .; then
	echo "E: 'labrun image build RECIPE --rebuild' renews the VM's image"
	exit 1
fi

# apt takes those packages for installed, and so resolves the others around them.
while read -r _ _ _ sha256 _; do
	dpkg-deb --field "$POOL/$sha256.deb"
	printf 'Status: install ok installed\n\n'
done <"$kept" >"$WORK/status"
{
	cat "$APT_CONFIG"
	echo "Dir::State::Status \"$WORK/status\";"
	echo 'APT::Get::upgrade "false";'
} >"$WORK/host.conf"
sed -i '1s/ main$/ main non-free-firmware/' "$list"
APT_CONFIG=$WORK/host.conf sh "$KIT/fetch-packages.sh"

if awk 'NR == FNR { version[$1] = $2; next }
	$1 in version && version[$1] != $2 {
		print "E: the mirror has moved on, and now needs " $1 " " $2 " in place of " version[$1]
	}' "$kept" "$KIT/resolved" | grep .; then
	echo "E: 'labrun image build RECIPE --rebuild' renews the VM's image, whose packages a host shares"
	exit 1
fi
sort -u -o "$KIT/resolved" "$kept" "$KIT/resolved"
