#!/bin/sh
# Packs the files of packages into an archive, in which PostgreSQL can be compiled.
#
# usage: toolchain.sh WORK ARCHIVE DEB...
#
# Runs as root of a private mount namespace. The packages are only unpacked: a compiler needs
# none of their scripts, and so the image's libraries stay even where the mirror has newer ones.
set -eu
work=$1 archive=$2
shift 2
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

# What those scripts would have linked.
ln -sf mawk usr/bin/awk
ln -sf gcc usr/bin/cc
[ ! -L usr/bin/g++ ] || ln -sf g++ usr/bin/c++
mkdir -p usr/lib/ccache
for compiler in cc gcc c++ g++ clang; do
	[ ! -L "usr/bin/$compiler" ] || ln -sf ../../bin/ccache "usr/lib/ccache/$compiler"
done
tar --create --file="$archive" .
