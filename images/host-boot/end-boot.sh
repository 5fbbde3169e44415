#!/bin/sh
# The image's `reboot`. It starts the kernel that is loaded for kexec, if there is one.
# shellcheck source=images/host-boot/common.sh
. /run/labrun-boot/common.sh

kill "$(cat $BOOT/guard.pid)" || exit
# Nobody else may log in to a boot that is ending.
kill "$(cat $BOOT/sshd.pid)" || true
