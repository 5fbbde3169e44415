#!/bin/sh
# Copies a recipe's files into a tree, then runs its script there.
#
# usage: apply-recipe.sh TREE
set -eu
tree=$1

# From inside, so that the tree's absolute links lead into the tree.
if [ -d "$KIT/files" ]; then
	(cd "$KIT/files" && find . -type f -printf '%m /%P\n') | sort | while read -r mode path; do
		# shellcheck disable=SC2016 # the inner shell expands these
		chroot "$tree" sh -c 'mkdir -p "${1%/*}/" && cat >"$1" && chmod "$2" "$1"' \
			sh "$path" "$mode" <"$KIT/files$path"
	done
fi

[ -e "$KIT/script" ] || exit 0
install -m 755 "$KIT/script" "$tree/tmp/script"
status=0
# Without a #! line, the shell runs it itself.
chroot "$tree" env -i PATH="/usr/local/sbin:/usr/local/bin:$PATH" LC_ALL=C TZ=UTC HOME=/root \
	SOURCE_DATE_EPOCH="$SOURCE_DATE_EPOCH" sh -c /tmp/script </dev/null >"$KIT/script.log" 2>&1 ||
	status=$?
rm -f "$tree/tmp/script"
sed 's/^/script: /' "$KIT/script.log"
[ "$status" -eq 0 ] || echo "E: the recipe's script exited with $status"
exit "$status"
