#!/bin/sh
# Loads a workload's setup from FILE, stopping at the first error, and removes FILE's folder.
# That folder also holds the files that the setup reads. USER runs the server.
#
# usage: setup.sh archive|sql FILE USER [PSQL_OPTION...]
set -eu
kind=$1 file=$2 user=$3
shift 3
folder=${file%/*}
cd "$folder"

# COPY has the server read its file.
if [ "$(id -u)" -eq 0 ]; then
	chgrp -R "$(id -g "$user")" .
	chmod -R g+rX .
fi

if [ "$kind" = archive ]; then
	pg_restore --exit-on-error --no-owner --no-privileges --no-tablespaces \
		--dbname="$PGDATABASE" "$file"
else
	# Only with this encoding does psql skip a byte order mark. A dump goes on to set its own.
	PGCLIENTENCODING=UTF8 psql --no-psqlrc --quiet --set=ON_ERROR_STOP=1 "$@" --file=- \
		<"$file" >/dev/null
fi
rm -r "$folder"
