#!/bin/sh
# Brings into the pool what an adopted disk lacks, given its dpkg's status in KIT/status.
#
# Runs under with-apt.sh.
set -eu

{
	cat "$APT_CONFIG"
	echo "Dir::State::Status \"$KIT/status\";"
} >"$WORK/adopted.conf"
APT_CONFIG=$WORK/adopted.conf sh "$KIT/fetch-packages.sh"
