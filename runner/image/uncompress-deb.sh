#!/bin/sh
# Copies a Debian package with its contents uncompressed, which spares an emulator minutes of xz.
#
# usage: uncompress-deb.sh DEB COPY
set -eu
deb=$1 copy=$2

# A package is an ar archive. These members have even sizes, and so need no padding.
add_member() {
	name=$1
	shift
	"$@" >"$copy.member"
	printf '%-16s%-12s%-6s%-6s%-8s%-10s`\n' "$name" 0 0 0 644 "$(stat -c %s "$copy.member")"
	cat "$copy.member"
	rm "$copy.member"
}

{
	echo '!<arch>'
	add_member debian-binary echo 2.0
	add_member control.tar dpkg-deb --ctrl-tarfile "$deb"
	add_member data.tar dpkg-deb --fsys-tarfile "$deb"
} >"$copy"
