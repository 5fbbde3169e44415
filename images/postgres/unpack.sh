#!/bin/sh
# Unpacks an archive of PostgreSQL's source, which has one folder at its top, into FOLDER.
#
# usage: unpack.sh ARCHIVE FOLDER
set -eu
archive=$1 folder=$2

mkdir "$folder"
tar --extract --file="$archive" --directory="$folder" --strip-components=1 --no-same-owner
cd "$folder"
if [ ! -f configure ] || [ ! -d src/backend ]; then
	echo "it holds no configure and src/backend" >&2
	exit 1
fi
if [ -e config.status ]; then
	echo "it holds an earlier build, which \`make distclean\` removes" >&2
	exit 1
fi
