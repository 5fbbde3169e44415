#!/bin/sh
# Prints the signature lists by which this host judges a kernel: the firmware's and shim's. Each is
# a line "allowed=BASE64" or "revoked=BASE64".
#
# usage: secure-boot-keys.sh EFI_FOLDER
set -eu
efi=$1
firmware=d719b2cb-3d3a-4596-a3bc-dad00e67656f shim=605dab50-e046-4300-abb6-3dd810dd8b23

# The file of a variable starts with 4 bytes of flags, and does not let tail seek.
show_variable() {
	[ ! -e "$efi/efivars/$2" ] ||
		echo "$1=$(dd if="$efi/efivars/$2" bs=1M status=none | tail -c +5 | base64 -w 0)"
}

# A long list of shim's is whole only in the kernel's table, which Linux has from 5.10 on.
show_shim_list() {
	if [ -e "$efi/mok-variables/$2" ]; then
		echo "$1=$(base64 -w 0 "$efi/mok-variables/$2")"
	else
		show_variable "$1" "$2-$shim"
	fi
}

echo
show_variable allowed "db-$firmware"
show_variable revoked "dbx-$firmware"
show_shim_list allowed MokListRT
show_shim_list revoked MokListXRT
