#!/bin/sh
# Sends a signal to the postmaster of the cluster in DATADIR.
#
# usage: signal.sh DATADIR SIGNAL
set -eu
read -r pid <"$1/postmaster.pid"
# The server's user writes that file, so the signal is sent with that user's rights, not root's.
# shellcheck disable=SC2016 # the inner shell expands these
exec setpriv --reuid="$(stat -c %u "$1")" sh -c 'kill -s "$1" "$2"' sh "$2" "$pid"
