#!/bin/sh
# Loads a kernel, which `systemctl kexec` then starts.
#
# usage: kexec.sh KERNEL INITRAMFS CMDLINE
set -eu
export PATH="$PATH:/usr/sbin:/sbin"

# --reuse-cmdline would put the old parameters first, where the old sizes of huge page pools win.
exec kexec --kexec-syscall-auto --load "$1" --initrd="$2" --command-line="$3"
