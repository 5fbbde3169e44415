#!/bin/sh
# Starts a carried pgbench on the libraries that came with it.
lib=${0%/*}/lib
exec "$lib/loader" --library-path "$lib" "$lib/pgbench" "$@"
