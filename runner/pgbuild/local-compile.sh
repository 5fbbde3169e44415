#!/bin/sh
# Runs compile.sh with this machine's compiler, and packs an installation that runs from any folder.
# It is the counterpart of images/postgres/enter.sh, which does the same in a toolchain.
#
# usage: local-compile.sh CONTEXT SOURCE CONFIGURE_ARGUMENT...
#
# CONTEXT is the folder that holds compile.sh. This script leaves CONTEXT/postgres.tar, and
# CONTEXT/files with the checksum of each file. Exit code 65 says that the source did not compile.
set -eu
context=$1 source=$2
shift 2
umask 022

cp -R --preserve=timestamps "$source" "$context/source"
# shellcheck disable=SC2016 # the dynamic linker expands $ORIGIN
export LD_RUN_PATH='$ORIGIN/../lib'
sh "$context/compile.sh" "$context/source" "$context/installed" \
	--prefix=/postgres --disable-rpath --without-readline "$@" || exit 65

cd "$context/installed/postgres"
rm -rf include
find -L . -type f -print0 | sort -z | xargs -0 sha256sum >"$context/files"
tar --create --file="$context/postgres.tar" .
