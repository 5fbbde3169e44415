#!/bin/sh
# Loads a workload's setup from FILE, stopping at the first error, and removes the file.
#
# usage: setup.sh archive|sql FILE [PSQL_OPTION...]
set -eu
kind=$1 file=$2
shift 2

if [ "$kind" = archive ]; then
	pg_restore --exit-on-error --no-owner --no-privileges --no-tablespaces \
		--dbname="$PGDATABASE" "$file"
else
	# Only with this encoding does psql skip a byte order mark. A dump goes on to set its own.
	PGCLIENTENCODING=UTF8 psql --no-psqlrc --quiet --set=ON_ERROR_STOP=1 "$@" --file=- \
		<"$file" >/dev/null
fi
rm "$file"
