#!/bin/sh
# Packs the files of packages into an archive, in which PostgreSQL can be compiled.
#
# usage: toolchain.sh WORK ARCHIVE MACHINE LIBRARIES DEB...
#
# Runs as root of a private mount namespace. The packages are only unpacked: a compiler needs
# none of their scripts, and so the image's libraries stay even where the mirror has newer ones.
#
# MACHINE is empty, unless the toolchain is for another architecture. The controller's packages then
# come last, and replace the target's programs: gcc's links so lead to the cross compiler. The
# folder LIBRARIES has emulate.so for both architectures, which runs the target's other programs.
set -eu
work=$1 archive=$2 machine=$3 libraries=$4
shift 4
umask 022

mount -t tmpfs -o mode=755 tmpfs "$work"
cd "$work"
for folder in bin sbin lib lib64; do
	mkdir -p "usr/$folder"
	ln -s "usr/$folder" "$folder"
done
for deb; do
	dpkg-deb --fsys-tarfile "$deb" >package.tar
	tar --extract --file=package.tar --keep-directory-symlink --no-same-owner \
		--exclude=./usr/share/doc --exclude=./usr/share/man --exclude=./usr/share/locale
done
rm package.tar

if [ -n "$machine" ]; then
	find usr/bin -name 'qemu-*' ! -name "qemu-$machine" -delete
	ln -s "qemu-$machine" usr/bin/emulator
	cp -R "$libraries/." usr/lib
	# Without a path, each loader takes the one in its own architecture's folder.
	echo emulate.so >etc/ld.so.preload
fi

# What those scripts would have linked.
ln -sf mawk usr/bin/awk
ln -sf gcc usr/bin/cc
[ ! -L usr/bin/g++ ] || ln -sf g++ usr/bin/c++
mkdir -p usr/lib/ccache
for compiler in cc gcc c++ g++ clang; do
	[ ! -L "usr/bin/$compiler" ] || ln -sf ../../bin/ccache "usr/lib/ccache/$compiler"
done
tar --create --file="$archive" .
