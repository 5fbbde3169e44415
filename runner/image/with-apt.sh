#!/bin/sh
# First half of a build: runs a script that brings exact packages into the pool.
#
# usage: with-apt.sh KIT POOL SCRIPT SUITE [MIRROR]
#
# Runs as root of a private mount namespace; build_context.h describes KIT. The script gets an apt that has
# the recipe's sources and nothing installed, and has not used the network yet.
set -eu
export KIT="$1" POOL="$2" SCRIPT="$3"
suite=$4
shift 4
umask 022

export WORK="$KIT/work"
mkdir -p "$WORK"
mount -t tmpfs -o mode=755 tmpfs "$WORK"

# Nothing is installed here: mmdebstrap only sets up an apt with the mirror and its keys.
# shellcheck disable=SC2016 # the hooks' shell expands these
mmdebstrap --mode=unshare --variant=extract --skip=update --aptopt="$KIT/apt.conf" \
	--aptopt='APT::Sandbox::User "root"' --architectures="$(cat "$KIT/architecture")" \
	--setup-hook='sh "$KIT/add-sources.sh" "$1/etc/apt/sources.list"' \
	--setup-hook='APT_CONFIG=$MMDEBSTRAP_APT_CONFIG sh "$KIT/$SCRIPT" "$1/etc/apt/sources.list"' \
	"$suite" "$WORK/apt" "$@"
