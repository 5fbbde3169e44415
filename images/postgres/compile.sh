#!/bin/sh
# Compiles PostgreSQL and its contrib modules in the folder SOURCE, and installs them under DESTDIR.
# Builds for VMs, for hosts and for --local all run this, and what it prints is their log.
#
# usage: compile.sh SOURCE DESTDIR make|meson ARGUMENT...
#
# The arguments are those of configure, or of `meson setup`. Both take variables such as CC=clang.
# A tree that keep-tree.sh has kept is configured already, and with the same arguments.
set -eu
source=$1 destdir=$2 system=$3
shift 3
cd "$source"

with_make() {
	if [ ! -e config.status ]; then
		# Times in an archive do not tell whether its generated files are stale, so make them again.
		find . \( -name '*.[yl]' -o -name '*.p[lm]' \) -exec touch {} +
		./configure "$@"
	fi
	# Only the top Makefile knows each version's parts and their order. It makes generated-headers
	# first, which a parallel make of a single part would race with.
	for part in . contrib; do
		make --jobs="$(nproc)" --output-sync --no-print-directory --directory="$part" all
	done
	for part in . contrib; do
		make --silent --directory="$part" DESTDIR="$destdir" install
	done
}

with_meson() {
	export CC=gcc
	for argument; do
		shift
		case $argument in
		-*) set -- "$@" "$argument" ;;
		*) export "${argument?}" ;;
		esac
	done
	# meson gives the linker paths of its own, and the linker then ignores LD_RUN_PATH.
	rpath=${LD_RUN_PATH:+-Wl,-rpath,$LD_RUN_PATH}
	export LDFLAGS="${LDFLAGS-} $rpath"

	# flex is given absolute paths, which would bring the name of a temporary folder into the server.
	# As one of meson's own flags, the cure would bring it there too, by way of pg_config.
	export LABRUN_PARENT="${source%/*}"
	if [ ! -e "$source.build/build.ninja" ]; then
		meson setup -Dlibdir=lib "$@" "$source.build"
		# shellcheck disable=SC2016 # ninja and its shell expand these
		[ -z "$LABRUN_PARENT" ] || sed -i '/^ command = /s/ $ARGS -MD / "-ffile-prefix-map=$$LABRUN_PARENT="&/' \
			"$source.build/build.ninja"
	fi
	ninja -C "$source.build" -j "$(nproc)" --verbose
	meson install -C "$source.build" --no-rebuild --quiet --destdir "$destdir"
	# An extension's make would take the $ORIGIN in that path for a variable.
	[ -z "$rpath" ] ||
		find "$destdir" -name Makefile.global -exec sed -i "s|$rpath||" {} +
}

"with_$system" "$@"
