#!/bin/sh
# Runs a command with the server's programs on its PATH, and with libpq set to reach it.
#
# usage: in-environment.sh BINDIR DATADIR SOCKETS PORT ROLE DATABASE COMMAND [ARGUMENT...]
export PATH="$1:$PATH" PGDATA="$2" PGHOST="$3" PGPORT="$4" PGUSER="$5" PGDATABASE="$6"
shift 6
if [ -r "$PGDATA/postmaster.pid" ] && read -r LABRUN_SERVER_PID <"$PGDATA/postmaster.pid"; then
	export LABRUN_SERVER_PID
fi
exec "$@"
