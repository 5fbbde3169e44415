#!/bin/sh
# Adds to a tree what no package has: a built kernel, the files of the image's kind, and the recipe's.
#
# usage: customize-tree.sh TREE    (with its /dev, /proc and /sys mounted)
set -eu
sh "$KIT/install-kernel-tree.sh" "$1"
sh "$KIT/$CUSTOMIZE" "$1"
sh "$KIT/apply-recipe.sh" "$1"
