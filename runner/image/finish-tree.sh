#!/bin/sh
# Takes the last steps that run a tree's own programs. A kind that packs with those programs has a
# prepack.sh.
#
# usage: finish-tree.sh TREE    (with nothing mounted in it)
set -eu
chroot "$1" sh <"$KIT/scrub.sh"
[ ! -e "$KIT/guest/prepack.sh" ] || sh "$KIT/guest/prepack.sh" "$1"
