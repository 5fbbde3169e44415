#!/bin/sh
# Mirrors an installed PostgreSQL under ROOT, so that extensions can be added while the installation
# stays as it is. ROOT/bin then leads to the mirror's programs.
#
# usage: link-server.sh BINDIR ROOT
#
# PostgreSQL finds its folders from the real place of its program. So the programs that do that are
# copies, and all other files are links. No folder is a link, so no write can reach the original.
set -eu
config=$1/pg_config root=$2
umask 022
bindir=$("$config" --bindir)

link_files() {
	find -L "$@" -type f -exec cp --symbolic-link --remove-destination --parents \
		--target-directory="$root" {} +
}

link_files "$bindir" -maxdepth 1
link_files "$("$config" --libdir)" -maxdepth 1 -name '*.so*'
link_files "$("$config" --pkglibdir)" "$("$config" --sharedir)"
for program in postgres initdb pg_ctl pg_config; do
	cp --remove-destination "$bindir/$program" "$root$bindir/"
done
ln -s ".$bindir" "$root/bin"

mirrored=$("$root/bin/pg_config" --pkglibdir)
if [ "$mirrored" != "$(realpath "$root")$("$config" --pkglibdir)" ]; then
	echo "a copy of $bindir still takes its modules from $mirrored" >&2
	exit 1
fi
