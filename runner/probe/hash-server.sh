#!/bin/sh
# Prints the checksum of the program that the server in DATADIR is running.
#
# usage: hash-server.sh DATADIR
set -eu
read -r pid <"$1/postmaster.pid"
exec sha256sum "/proc/$pid/exe"
