#!/bin/sh
# Prints the version and checksum of the server in BINDIR.
#
# usage: identify-server.sh BINDIR
set -eu
"$1/postgres" --version
"$1/initdb" --version
sha256sum <"$1/postgres"
