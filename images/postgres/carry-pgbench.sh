#!/bin/sh
# Copies a pgbench with its libraries and their loader, so that it runs alike on any system.
#
# usage: carry-pgbench.sh PGBENCH FOLDER    (standard input is the script that will start it)
set -eu
pgbench=$1 folder=$2

if [ ! -x "$pgbench" ]; then
	echo "the target has no $pgbench" >&2
	exit 1
fi
cat >"$folder/pgbench"
chmod 755 "$folder/pgbench"

mkdir "$folder/lib"
cp "$pgbench" "$folder/lib/pgbench"
# Unlike ldd, this asks the program's own loader, which need not be the system's.
libraries=$(LD_TRACE_LOADED_OBJECTS=1 "$pgbench" --version)
echo "$libraries" | while read -r name _ path _; do
	case $name:$path in
	/*:*) cp "$name" "$folder/lib/loader" ;;
	*:/*) cp "$path" "$folder/lib/$name" ;;
	*:not) echo "$pgbench needs $name, which is missing" >&2 && exit 1 ;;
	esac
done
"$folder/pgbench" --version
