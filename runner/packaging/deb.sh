#!/bin/sh
# Packs the install that is staged in BUILD/deb/debian/labrun, and prints the package's path.
#
# usage: deb.sh BUILD MAINTAINER
set -eu
here=$(dirname "$(realpath "$0")")
build=$1 maintainer=$2
umask 022

cd "$build/deb"
tree=debian/labrun
version=$("$tree/usr/bin/labrun" --version | cut -d ' ' -f 2)
architecture=$(dpkg --print-architecture)

strip --remove-section=.comment --remove-section=.note "$tree/usr/bin/labrun"
find "$tree/usr/share/man" -type f -exec gzip -9n {} +
find "$tree/usr/share/man" -type l | while read -r link; do
	ln -s "$(readlink "$link").gz" "$link.gz"
	rm "$link"
done
cat "$here/copyright" "$tree/usr/share/doc/labrun/LICENSE" >"$tree/usr/share/doc/labrun/copyright"

mkdir "$tree/DEBIAN"
(cd "$tree" && find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum) >"$tree/DEBIAN/md5sums"

# dpkg's tools want the files of a source package around them.
cp "$here/control" debian/control
cat >debian/changelog <<-END
	labrun ($version) unstable; urgency=medium

	  * Version $version.

	 -- labrun <>  $(date --rfc-email)
END
dpkg-shlibdeps "$tree/usr/bin/labrun"
dpkg-gencontrol -P"$tree" -DMaintainer="$maintainer" \
	-Vprograms:Depends="$("$here/../setup.sh" --list programs | paste -s -d ,)"

package=labrun_${version}_$architecture.deb
dpkg-deb --root-owner-group --build "$tree" "../$package" >/dev/null
echo "$build/$package"
