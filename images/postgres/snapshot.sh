#!/bin/sh
# Writes a source to ARCHIVE as it is at this moment. For git, prints the commit and its tree.
#
# usage: snapshot.sh ARCHIVE git REPOSITORY REF
#        snapshot.sh ARCHIVE folder FOLDER
set -eu
archive=$1 kind=$2 from=$3
# These would lead git to the repository of a hook that runs labrun.
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
export GIT_TERMINAL_PROMPT=0

if [ "$kind" = git ]; then
	ref=$4
	case $from in
	/*) cd "$from" ;;
	*)
		git init --quiet --bare "$archive.git"
		cd "$archive.git"
		git fetch --quiet --depth=1 -- "$from" "$ref"
		ref=FETCH_HEAD
		;;
	esac
	if ! commit=$(git rev-parse --quiet --verify "$ref^{commit}"); then
		echo "no commit is named $ref" >&2
		exit 1
	fi
	git archive --format=tar --prefix=source/ --output="$archive" "$commit"
	tree=$(git rev-parse "$commit:$(git rev-parse --show-prefix)")
	echo "$commit $tree"
	exit
fi

cd "$from"
if [ -e .git ]; then
	# What git ignores, such as the objects of the user's own build, is no source.
	git ls-files -z --cached --others --exclude-standard
else
	find . ! -type d -printf '%P\0'
fi >"$archive.names"
# git also lists deleted files, which find passes over, and nested repositories, which it enters.
# shellcheck disable=SC2016 # the inner shell expands it
sed -z 's,^,./,' "$archive.names" |
	xargs -0 -r sh -c 'find "$@" -name .git -prune -o ! -type d -print0 2>/dev/null || true' sh |
	LC_ALL=C sort -z -u >"$archive.present"
tar --create --file="$archive" --format=gnu --mtime=@1700000000 --owner=0 --group=0 \
	--numeric-owner --mode=u=rwX,go=rX --no-recursion --null --files-from="$archive.present"
