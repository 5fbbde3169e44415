#!/bin/sh
# Names the files that a server and its pgbench consist of, one on each line. After an empty line
# come their checksums, or their stamps. A stamp changes with any write, and takes no reading.
#
# usage: list-software.sh checksums|stamps BINDIR PGBENCH MODULE_FOLDERS [FILE...]
#
# MODULE_FOLDERS are more folders of modules or extensions, between colons. A FILE is a module that
# the server preloads, the path of a library or a script, program:NAME for a driver, or --pooler
# for pgbouncer.
set -eu
what=$1 bindir=$2 pgbench=$3 more_folders=$4
shift 4
export LC_ALL=C

# print_file NAME PATH leaves out the kernel's files, which show its state and are no software.
print_file() {
	case $2 in
	/dev/shm/*) ;;
	/proc/* | /sys/* | /dev/*) return ;;
	esac
	[ ! -f "$2" ] || [ ! -r "$2" ] || printf '%s\t%s\n' "$1" "$2"
}

# print_libraries LABEL PROGRAM prints nothing for a wrapper script.
print_libraries() {
	ldd "$2" 2>/dev/null | sed -n 's,^\t\([^ ]*\) => \(/.*\) (0x.*,\1 \2,p' |
		while read -r name path; do print_file "$name ($1)" "$path"; done
}

# print_folder PREFIX FOLDER gives all files of one extension the same name.
print_folder() {
	for path in "$2"/*.so; do print_file "$1${path##*/}" "$path"; done
	for path in "$2"/extension/*.control "$2"/extension/*.sql; do
		name=${path##*/} && name=${name%.*}
		print_file "${1}extension ${name%%--*}" "$path"
	done
}

# folder_with FILE FOLDER... prints the first folder that holds the file.
folder_with() {
	file=$1
	shift
	for folder; do
		[ ! -f "$folder/$file" ] || { echo "$folder" && return; }
	done
	echo /nonexistent
}

# An installation need not have pg_config, so the usual layouts are tried as well.
real=$(dirname "$(readlink -f "$bindir/postgres")")
prefix=${real%/*}
modules=$(folder_with plpgsql.so "$("$real/pg_config" --pkglibdir 2>/dev/null)" \
	"$prefix"/lib* "$prefix"/lib*/postgresql* "$prefix"/lib*/pgsql)
share=$(folder_with postgres.bki "$("$real/pg_config" --sharedir 2>/dev/null)" \
	"$prefix/share" "$prefix"/share/postgresql* "$prefix/share/pgsql" \
	"$prefix/../../../share/postgresql/${prefix##*/}")

print_server() {
	for name in postgres initdb; do print_file "$name" "$bindir/$name"; done
	for path in "$share"/postgres.bki "$share"/postgresql.conf.sample "$share"/*.sql; do
		print_file "${path##*/}" "$path"
	done
	print_libraries server "$bindir/postgres"
	print_folder '' "$modules"
	print_folder '' "$share"
	echo "$more_folders" | tr : '\n' | while read -r folder; do
		case $folder in /*) print_folder "$folder/" "$folder" ;; esac
	done
}

print_pgbench() {
	carried=${pgbench%/*}/lib
	if [ -f "$carried/loader" ]; then
		print_file pgbench "$carried/pgbench"
		for path in "$carried"/*.so*; do print_file "${path##*/} (pgbench)" "$path"; done
	else
		print_file pgbench "$pgbench"
		print_libraries pgbench "$pgbench"
	fi
}

print_pooler() {
	pooler=$(PATH=$PATH:/usr/local/sbin:/usr/sbin command -v pgbouncer) || return 0
	print_file pgbouncer "$pooler"
	print_libraries pgbouncer "$pooler"
}

# The server's own programs are named without their folder, which differs between equal builds.
print_program() {
	path=$(PATH=$bindir:$PATH && command -v "$1") || return 0
	case $path in
	"$bindir"/*) print_file "$1 (command)" "$path" ;;
	/*) print_file "$path" "$path" ;;
	*) return ;;
	esac
	print_libraries command "$path"
}

print_named() {
	for name; do
		case $name in
		--pooler) print_pooler && continue ;;
		program:*) print_program "${name#*:}" && continue ;;
		/*) path=$name ;;
		'~'/*) path=${HOME-}/${name#*/} ;;
		*) path=$modules/${name#\$libdir/} ;;
		esac
		[ -f "$path" ] || path=$path.so
		case $name in /* | '~'/*) print_file "$path" "$path" ;; esac
		case $path in *.so) print_libraries server "$path" ;; esac
	done
}

files=$({ print_server && print_pgbench && print_named "$@"; } | sort -u)
printf '%s\n\n' "$files" | cut -f 1
printf '%s' "$files" | cut -f 2- | tr '\n' '\0' | if [ "$what" = stamps ]; then
	xargs -0 -r stat -L -c '%i %s %z %n'
else
	xargs -0 -r sha256sum
fi
