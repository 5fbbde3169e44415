#!/bin/sh
# Makes TREE/source equal to SOURCE, and runs a COMMAND that compiles it there. What the last such
# command has left in TREE stays only if the result is sure to be that of a clean build.
#
# usage: keep-tree.sh SOURCE TREE COMMAND...
#
# Files are compared by their contents, since a search goes back in time as often as forward.
set -eu
source=$1 tree=$2
shift 2
umask 022

# The compilers inherit the lock, so it also keeps a build away from those of a killed one.
mkdir -p "$tree"
exec 9>"$tree.lock"
flock 9

# The last two files hold the text of all that may read a C file, besides the compiler.
describe_source() {
	find . -printf '%y %m %p %l\0' >"$tree/new/names"
	sort -z -o "$tree/new/names" "$tree/new/names"
	find . -type f -exec sha256sum {} + >"$tree/new/sums"
	sort -o "$tree/new/sums" "$tree/new/sums"
	find . -type f \( -name '*.p[lmy]' -o -path ./configure -o -path ./meson.build \) ! -path '*/t/*' \
		-exec cat {} + >"$tree/scripts"
	find . -type f \( -name '*[Mm]akefile*' -o -name '*.mk' -o -name meson.build \) \
		-exec cat {} + >"$tree/makefiles"
}

# names_changed PATTERN: whether standard input has the name of a changed file that matches.
names_changed() {
	grep -e "$1" "$tree/changed" | sed 's|.*/||' >"$tree/sought"
	grep -qawFf "$tree/sought"
}

# Prints why the last build is of no use, or nothing.
find_doubt() {
	if [ ! -d "$tree/built" ]; then
		echo 'no finished build is at hand'
	elif [ -z "$(find "$tree/new/sums" -newer "$tree/built")" ]; then
		echo 'the clock has not advanced'
	elif ! cmp -s "$tree/built/names" "$tree/new/names"; then
		echo 'files have come or gone'
	elif grep -vxE -m 1 '\./.*(\.(c|h|sql|sgml|out|spec)|/t/.*\.pl|_schedule|/README|/typedefs\.list)' \
		"$tree/changed" >"$tree/other"; then
		echo "$(cat "$tree/other") has changed"
	# Neither build system knows all that a generator reads, such as genbki.pl's pg_wchar.h.
	elif names_changed . <"$tree/scripts" || names_changed '\.h$' <"$tree/makefiles"; then
		echo 'a script may read a file that has changed'
	fi
}

# Even with --enable-depend, make overlooks the headers of the server's part of libpgcommon, and
# links no client anew for a changed library. So it is trusted only with a program's own C files.
reaches_other_objects() {
	grep '\.[ch]$' "$tree/changed" | grep -qvE '^\./(src/(backend|bin|pl)|contrib)/.*\.c$' && return
	grep -rhaE --include='*.[chly]' --include='*.cpp' 'include.*\.c[">]' . | names_changed '\.c$'
}

update_files() {
	echo "labrun: building on the last build; files that have changed: $(wc -l <"$tree/changed")"
	# make then asks ccache for every object. It would not miss deleted ones, which are .SECONDARY.
	if [ ! -e "$tree/source.build/build.ninja" ] && reaches_other_objects; then
		find "$tree/source" -type f \( -name '*.c' -o -name '*.cpp' \) -exec touch {} +
		# A changed file must be newer than the C files that are generated from it.
		sleep 1
	fi
	while IFS= read -r file; do
		cp "$file" "$tree/source/$file"
	done <"$tree/changed"
}

start_clean() {
	echo "labrun: building in a clean tree, since $1"
	rm -rf "$tree/source" "$tree/source.build"
	cp -R --preserve=timestamps . "$tree/source"
	mkdir "$tree/source.build"
}

(
	cd "$source"
	mkdir -p "$tree/new"
	describe_source
	[ ! -d "$tree/built" ] || comm -13 "$tree/built/sums" "$tree/new/sums" | cut -c 67- >"$tree/changed"
	doubt=$(find_doubt)
	# From here on, a build that fails or is killed leaves a tree that nothing vouches for.
	rm -rf "$tree/built"
	if [ -n "$doubt" ]; then start_clean "$doubt"; else update_files; fi
)
"$@"
touch "$tree/new"
mv "$tree/new" "$tree/built"
