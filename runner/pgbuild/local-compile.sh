#!/bin/sh
# Compiles SOURCE in the new folder WORK, and packs an installation that runs from any folder.
#
# usage: local-compile.sh SOURCE WORK ARCHIVE CONFIGURE_ARGUMENT...    (standard input is compile.sh)
set -eu
source=$1 work=$2 archive=$3
shift 3
umask 022

mkdir "$work"
cat >"$work/compile.sh"
cp -R --preserve=timestamps "$source" "$work/source"
# shellcheck disable=SC2016 # the dynamic linker expands it
export LD_RUN_PATH='$ORIGIN/../lib'

sh "$work/compile.sh" "$work/source" "$work/installed" \
	--prefix=/postgres --disable-rpath --without-readline "$@"
tar --create --file="$archive" --directory="$work/installed/postgres" --exclude=./include .
