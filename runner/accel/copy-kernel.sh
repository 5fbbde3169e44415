#!/bin/sh
# Takes a copy of an installed kernel out of its package, which any user may download.
#
# usage: copy-kernel.sh KERNEL COPY
set -eu
kernel=$1 copy=$2

owner=$(dpkg-query --search "$kernel")
# shellcheck disable=SC2016 # dpkg-query expands these
package=$(dpkg-query --show --showformat='${Package}=${Version}' "${owner%%:*}")
work=$(mktemp -d "$copy.XXXXXX")
trap 'rm -r "$work"' EXIT
cd "$work"
apt-get -q download "$package"
dpkg-deb --fsys-tarfile ./*.deb | tar --extract --to-stdout ".$kernel" >image
mv image "$copy"
