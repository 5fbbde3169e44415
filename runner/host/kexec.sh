#!/bin/sh
# usage: kexec.sh KERNEL INITRAMFS CMDLINE
set -eu
export PATH="$PATH:/usr/sbin:/sbin"

# Never --reuse-cmdline: it puts the old parameters first, where the old pool sizes would win.
exec kexec --kexec-syscall-auto --load "$1" --initrd="$2" --command-line="$3"
