#!/bin/sh
# Compiles and installs what it takes to run a benchmark. Runs inside the toolchain.
#
# usage: compile.sh CONFIGURE_ARGUMENT...
set -eu
cd /source

# Times in an archive do not tell whether its generated files are stale, so make them all again.
find . \( -name '*.[yl]' -o -name '*.p[lm]' \) -exec touch {} +

./configure --quiet "$@"
for part in src/port src/common src/backend src/backend/snowball src/timezone src/pl/plpgsql \
	src/interfaces/libpq src/fe_utils src/bin/initdb src/bin/pgbench src/bin/psql \
	contrib/pg_prewarm contrib/pg_stat_statements; do
	echo "making $part"
	make --silent --jobs="$(nproc)" --output-sync --directory="$part" all
	make --silent --directory="$part" install
done
