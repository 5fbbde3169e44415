#!/bin/sh
# Undoes the changes that a lease records, the last one first. It goes on after a failure, and is
# harmless to run twice.
#
# usage: undo.sh LEASE UNDO_CLUSTER [EARLIEST]
#
# UNDO_CLUSTER is the text of base/undo-cluster.sh. The changes before the path EARLIEST stay.
lease=$1 undo_cluster=$2 earliest=${3-}
export PATH="$PATH:/usr/sbin:/sbin"
editenv=$(command -v grub2-editenv || echo grub-editenv)

# put_back FILE PATTERN: if the file differs from its saved copy only in lines that match, it
# becomes that copy again, or goes if there was none. Fails where someone else has changed it.
put_back() {
	saved=$lease/${1##*/}
	[ "$(grep -av "$2" "$1")" = "$(grep -asv "$2" "$saved")" ] || return
	if [ ! -e "$saved" ]; then
		rm "$1"
	elif ! cmp -s "$saved" "$1"; then
		# The file is replaced by a rename, or a full disk would leave it cut short.
		real=$(realpath "$1")
		cp -a "$real" "$real.labrun" && cat "$saved" >"$real.labrun" && sync "$real.labrun" &&
			mv "$real.labrun" "$real" && return
		rm -f "$real.labrun"
		return 1
	fi
}

undo_grub() {
	if [ -e "$1/grubenv" ]; then
		if grep -qax next_entry=labrun "$1/grubenv"; then
			"$editenv" "$1/grubenv" unset next_entry || return
		fi
		put_back "$1/grubenv" '^#\|^next_entry=$'
	fi
	if grep -qs '# labrun$' "$1/custom.cfg"; then
		put_back "$1/custom.cfg" '# labrun$' ||
			sed -i --follow-symlinks '/# labrun$/d' "$1/custom.cfg" || return
	fi
	rm -f "$1/labrun.cfg"
}

# The kernel makes a variable's file immutable, and takes a new value only in one write.
undo_efi_variable() {
	saved=$lease/${1##*/}
	! cmp -s "$saved" "$1" || return 0
	chattr -i "$1" 2>/dev/null
	rm -f "$1" || return
	[ ! -e "$saved" ] || dd if="$saved" of="$1" bs=4096 conv=notrunc status=none
}

undo() {
	case $1 in
	path)
		! grep -qF "labrun $2 tmpfs " /proc/mounts || umount --lazy "$2"
		rm -rf --one-file-system "$2"
		;;
	kernel-part)
		# Someone may have installed that very kernel meanwhile, and the host may now depend on it.
		release=${2##*/}
		[ -e "/boot/vmlinuz-${release#config-}" ] || rm -rf --one-file-system "$2"
		;;
	server) sh -c "$undo_cluster" sh "$2" ;;
	grub) undo_grub "$2" ;;
	efi-variable) undo_efi_variable "$2" ;;
	kexec) [ "$(cat /sys/kernel/kexec_loaded)" = 0 ] || kexec --kexec-syscall-auto --unload ;;
	*) echo "this labrun does not know that kind of change" && false ;;
	esac
}

tac "$lease/changes" | {
	status=0
	while IFS=' ' read -r kind path; do
		undo "$kind" "$path" </dev/null || { echo "cannot undo: $kind $path" && status=1; }
		[ "$path" != "$earliest" ] || break
	done
	sync
	exit $status
}
