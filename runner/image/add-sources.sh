#!/bin/sh
# Adds a recipe's suites and sources to a list whose first line is the mirror's.
#
# usage: add-sources.sh SOURCES_LIST
set -eu
list=$1

# The line is "deb [OPTIONS] URL SUITE main", and its options name Debian's keys.
mirror=$(sed -n '1s/ [^ ]* main$//p' "$list")
while read -r suite; do
	echo "$mirror $suite main"
done <"$KIT/suites" >>"$list"
cat "$KIT/sources.list" >>"$list"

# apt uses the files of a file: source where they are, but copies those of a copy: source.
sed -i 's| file://| copy://|' "$list"
