#!/bin/sh
# Lists what a host or a matrix may need of this image, so that a lack shows before any reboot.
#
# usage: list-contents.sh RELEASE    (inside the tree)
set -eu
release=$1
cd "/usr/lib/modules/$release"

names() {
	sed "s|:.*||; s|.*/||; s|\.ko.*||; s|-|_|g; s|^|$1 |" "$2"
}

echo "release $release"
names module modules.dep
names builtin modules.builtin
awk '$2 ~ /^pci:/ { print "alias", $2 }' modules.alias
find / -xdev -name initdb -printf 'bindir %h\n' | sort
