#!/bin/sh
# usage: signal.sh DATADIR SIGNAL
set -eu
read -r pid <"$1/postmaster.pid"
# The server's user writes that file, so it must not be able to aim root's signal with it.
# shellcheck disable=SC2016 # the inner shell expands these
exec setpriv --reuid="$(stat -c %u "$1")" sh -c 'kill -s "$1" "$2"' sh "$2" "$pid"
