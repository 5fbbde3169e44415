#!/bin/sh
# usage: signal.sh DATADIR SIGNAL
set -eu
read -r pid <"$1/postmaster.pid"
kill -s "$2" "$pid"
