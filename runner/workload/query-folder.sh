#!/bin/sh
# Makes an empty FOLDER for a query's files, or lets the server's USER read the files in it.
#
# usage: query-folder.sh make FOLDER
#        query-folder.sh share FOLDER USER
set -eu
folder=$2
case $1 in
make)
	rm -rf "$folder"
	mkdir -m 700 "$folder" "$folder/plans"
	;;
share)
	# COPY has the server read its file.
	if [ "$(id -u)" -eq 0 ]; then
		chgrp -R "$(id -g "$3")" "$folder"
		chmod -R g+rX "$folder"
	fi
	# A large file must not be written out while the query is timed.
	sync "$folder"/*
	;;
esac
