#!/bin/sh
# Puts labrun's files in place, or removes them. One list serves both.
#
# usage: ZSH_COMPLETIONS=FOLDER files.sh install|uninstall BUILD DESTDIR PREFIX
set -eu
action=$1 build=$2 destdir=$3 prefix=$4
umask 022

# A shell that expands no ~ after PREFIX= would otherwise get a folder of that name.
case $prefix in
\~ | \~/*) prefix=$HOME${prefix#\~} ;;
/* | '') ;;
*)
	echo "PREFIX=$prefix is a relative path" >&2
	echo "hint: give an absolute one, such as PREFIX=\$HOME/.local" >&2
	exit 2
	;;
esac
root=$destdir$prefix

# The program finds share/labrun from its own place, and that mirrors a checkout.
each_file() {
	file 755 "$build/labrun" bin/labrun
	for path in lab/matrices/*.yaml lab/scripts/*.sql lab/patches/*.patch lab/hosts/*.example \
		images/*.yaml kernel-cmdlines/*.cmdline; do
		file 644 "$path" "share/labrun/$path"
	done

	for path in lab/nightly lab/rehearsal-host*; do
		file 755 "$path" "share/labrun/$path"
	done
	link share/labrun/lab/rehearsal-host bin/labrun-rehearsal-host

	file 755 runner/packaging/completion/candidates share/labrun/completion/candidates
	for name in labrun.bash _labrun; do
		file 644 "runner/packaging/completion/$name" "share/labrun/completion/$name"
	done
	link share/labrun/completion/labrun.bash share/bash-completion/completions/labrun
	link share/labrun/completion/_labrun "$ZSH_COMPLETIONS/_labrun"

	file 644 "$build/man/labrun.1" share/man/man1/labrun.1
	file 644 "$build/man/labrun-matrix.5" share/man/man5/labrun-matrix.5
	link share/man/man1/labrun.1 share/man/man1/labrun-rehearsal-host.1
	# The manual, and what it links to.
	for path in README.md CHANGELOG.md LICENSE docs/*.* docs/*/*.md \
		runner/store/schema.sql; do
		file 644 "$path" "share/doc/labrun/$path"
	done
	link share/labrun/lab share/doc/labrun/lab
}

# file MODE SOURCE PLACE
file() {
	if [ "$action" = install ]; then
		install -D -m "$1" "$2" "$root/$3"
	else
		rm -f "$root/$3"
	fi
}

# link TARGET PLACE
link() {
	rm -f "$root/$2"
	if [ "$action" = install ]; then
		mkdir -p "$root/${2%/*}"
		ln --symbolic --relative "$root/$1" "$root/$2"
	fi
}

check_writable() {
	folder=$root/bin
	until [ -e "$folder" ]; do folder=$(dirname "$folder"); done
	[ ! -w "$folder" ] || return 0
	echo "cannot write to $folder" >&2
	echo "hint: run \`sudo make $action\`, or choose a folder of your own: PREFIX=\$HOME/.local" >&2
	exit 3
}

check_writable
each_file
if [ "$action" = uninstall ]; then
	for folder in "$root/share/labrun" "$root/share/doc/labrun"; do
		[ ! -d "$folder" ] || find "$folder" -type d -empty -delete
	done
elif [ -z "$destdir" ]; then
	echo "Installed $root/bin/labrun. To try it, in any folder: labrun --matrix smoke" >&2
fi
