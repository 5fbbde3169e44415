#!/bin/sh
# Saves standard input as the program or library FILE, and removes the state that an earlier copy
# left in FILE.state. With arguments, it then becomes that program.
#
# usage: carry.sh FILE [ARGUMENT...]
set -eu
file=$1
shift
rm -f "$file" "$file.state"
cat >"$file"
[ $# -gt 0 ] || exit 0
chmod 700 "$file"
exec "$file" "$@" </dev/null
