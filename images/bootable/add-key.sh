#!/bin/sh
# Lets the public keys on standard input log in as root to a bootable disk.
#
# usage: add-key.sh DISK ROOT_OFFSET
set -eu
disk=$1 offset=$2
export PATH="$PATH:/usr/sbin:/sbin" E2FSPROGS_FAKE_TIME=1700000000
file=/root/.ssh/authorized_keys

keys=$(mktemp)
trap 'rm -f "$keys"' EXIT

# By descriptor, as debugfs gives a meaning to spaces and question marks in names.
edit() {
	debugfs "$@" "/dev/fd/3?offset=$offset" 3<>"$disk" 4<"$keys"
}

# A recipe may have put keys there.
edit -R "cat $file" >"$keys" 2>/dev/null
[ ! -s "$keys" ] || echo >>"$keys"
cat >>"$keys"

edit -w -f - <<-END >&2
	cd ${file%/*}
	rm ${file##*/}
	write /dev/fd/4 ${file##*/}
	set_inode_field $file mode 0100600
END

# debugfs exits with 0 whatever happened.
edit -R "cat $file" | cmp - "$keys" >&2
