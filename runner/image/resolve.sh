#!/bin/sh
# First half of a build: turns a recipe into exact packages, all present in the pool.
#
# usage: resolve.sh KIT POOL SUITE [MIRROR]
#
# Runs as root of a private mount namespace. KIT holds these scripts, apt.conf and wanted
# (a package on each line); KIT/resolved is the result.
set -eu
export KIT="$1" POOL="$2"
suite=$3
shift 3

export WORK="$KIT/work"
mkdir -p "$WORK"
mount -t tmpfs -o mode=755 tmpfs "$WORK"

# Nothing is installed here: mmdebstrap only sets up an apt with the right sources and keys.
# shellcheck disable=SC2016 # the hook's shell expands these
mmdebstrap --mode=unshare --variant=extract --aptopt="$KIT/apt.conf" \
	--extract-hook='xargs -d "\n" -a "$KIT/wanted" sh "$KIT/fetch-packages.sh" "$WORK" "$POOL"' \
	"$suite" "$WORK/apt" "$@"
cp "$WORK/resolved" "$KIT/resolved"
