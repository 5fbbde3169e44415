#!/bin/sh
# Names all that a build lacks, which the compiler would tell one header at a time.
#
# usage: check-tools.sh COMPILER LIBRARY...
set -eu
compiler=$1
shift

lacking=
command -v "$compiler" >/dev/null || lacking="$lacking, a C compiler ($compiler)"
if command -v pkg-config >/dev/null; then
	for library in 'glib-2.0 >= 2.72' "$@"; do
		pkg-config --exists "$library" || lacking="$lacking, $library"
	done
else
	lacking="$lacking, pkg-config"
fi
[ -n "$lacking" ] || exit 0

echo "labrun cannot be built without: ${lacking#, }" >&2
echo "hint: \`make setup\` installs them on Debian; elsewhere, install their development packages" >&2
exit 3
