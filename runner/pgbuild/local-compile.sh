#!/bin/sh
# Runs a compile step with this machine's compiler, and packs files that run from any folder.
# It is the counterpart of images/postgres/enter.sh, which says what the arguments mean.
#
# usage: local-compile.sh CONTEXT CCACHE CC SOURCE KEPT SERVER PREFIX SCRIPT ARGUMENT...
set -eu
context=$1 ccache=$2 cc=$3 source=$4 kept=$5 server=$6 prefix=$7 script=$8
shift 8
umask 022

work=${kept:-$context}
[ -n "$kept" ] || cp -R --preserve=timestamps "$source" "$context/source"
if [ -n "$server" ]; then
	mkdir "$prefix"
	tar --extract --file="$server" --directory="$prefix"
fi
# The name of the temporary folder must not get into an extension, which is then the same each time.
[ "$script" = compile.sh ] || export COPT="-ffile-prefix-map=$context=."
# shellcheck disable=SC2016 # the dynamic linker expands $ORIGIN
export LD_RUN_PATH='$ORIGIN/../lib'
export PATH="/usr/lib/ccache:$PATH"
export CCACHE_DIR="$ccache" CCACHE_BASEDIR="$work" CCACHE_COMPILERCHECK=content

sh -c "$cc --version" | head -n 1 >"$context/compiler"
sh "$context/$script" "$work/source" "$context/installed" "$@" || exit 65
# Nor must it get into the server's files, of which only this one would have it.
[ ! -d "$context/installed" ] || WORK=$work find "$context/installed" -name Makefile.global \
	-exec perl -pi -e 's/\Q$ENV{WORK}//g' {} +
sh "$context/pack-layer.sh" "$context/installed" "$prefix" "$context"
