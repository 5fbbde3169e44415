#!/bin/sh
# Prints the type of the filesystem that holds PATH, or would hold it.
#
# usage: filesystem.sh PATH
path=$1
until [ -e "$path" ]; do
	path=$(dirname "$path")
done
exec findmnt --noheadings --first-only --output FSTYPE --target "$path"
