#!/bin/sh
# Runs psql in FOLDER until its first error. Rows and command tags go to FOLDER/NAME.rows, and what
# else psql prints, such as the times, to FOLDER/NAME.out.
#
# usage: run-query.sh FOLDER NAME [PSQL_OPTION...]
set -eu
folder=$1 name=$2
shift 2
cd "$folder"
# Only with this encoding does psql skip a byte order mark.
export PGCLIENTENCODING=UTF8 LC_ALL=C
exec psql --no-psqlrc --set=ON_ERROR_STOP=1 --no-align --tuples-only --pset=null='\N' \
	--field-separator="$(printf '\t')" --output="$name.rows" "$@" >"$name.out" </dev/null
