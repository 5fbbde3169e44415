#!/bin/sh
# Compiles SOURCE in the new folder WORK, and packs an installation that runs from any folder.
#
# usage: local-compile.sh SOURCE WORK ARCHIVE CONFIGURE_ARGUMENT...
set -eu
source=$1 work=$2 archive=$3
shift 3
umask 022

mkdir "$work"
cp -R --preserve=timestamps "$source" "$work/source"
cd "$work/source"
# shellcheck disable=SC2016 # the dynamic linker expands it
export LD_RUN_PATH='$ORIGIN/../lib'

./configure --quiet --prefix=/postgres --disable-rpath --without-readline "$@"
for part in . contrib/pg_prewarm contrib/pg_stat_statements; do
	make --silent --jobs="$(nproc)" --output-sync --directory="$part" all
	make --silent --directory="$part" DESTDIR="$work/installed" install
done
tar --create --file="$archive" --directory="$work/installed/postgres" --exclude=./include .
