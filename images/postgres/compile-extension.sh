#!/bin/sh
# Compiles the extension in the folder SOURCE with PGXS, and installs it under DESTDIR.
#
# usage: compile-extension.sh SOURCE DESTDIR BINDIR MAKE_ARGUMENT...
set -eu
source=$1 destdir=$2 bindir=$3
shift 3
cd "$source"

# Some Makefiles call pg_config by its name, and those of contrib need USE_PGXS.
mkdir "$source.bin"
ln -s "$bindir/pg_config" "$source.bin/"
PATH=$source.bin:$PATH
set -- USE_PGXS=1 PG_CONFIG="$bindir/pg_config" "$@"

# The folder may hold the user's own objects, whose times do not tell that they are stale.
find . \( -name '*.o' -o -name '*.bc' \) -delete
make "$@" clean || true
make --jobs="$(nproc)" --output-sync "$@"
make "$@" DESTDIR="$destdir" install
