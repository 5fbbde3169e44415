# shellcheck shell=sh
# shellcheck disable=SC2034 # the scripts that source this file use its variables
# What the scripts of a host's boot into an image share. runner/host/handover.c packs them, with
# four files of its own: `settings`, and the commands in `storage`, `network` and `login`.

BOOT=/run/labrun-boot
HOST=$BOOT/host # the host's own filesystems are below this folder, each in its usual place
export PATH=/usr/sbin:/usr/bin:/sbin:/bin LC_ALL=C
# shellcheck source=/dev/null
. $BOOT/settings

# step WHAT: says what the boot is doing, which is the reason if it gets no further.
step() {
	echo "$1" >$BOOT/step
}

# Has the guard return to the host's own system.
give_up() {
	: >$BOOT/failed
}

# PID 1 must outlive the guard's work, since its end is a panic.
await_guard() {
	give_up
	sleep "$((2 * ${PATIENCE:?}))"
}

# Does the one job of udev that is needed: it loads a module for each device. A driver may bring
# more devices, so this repeats until there is no new one.
load_drivers() {
	echo none >>$BOOT/tried
	while grep -hs . /sys/bus/*/devices/*/modalias /sys/devices/system/cpu/modalias | sort -u |
		grep -vxFf $BOOT/tried >$BOOT/untried; do
		tr '\n' '\0' <$BOOT/untried | xargs -0 modprobe --all --quiet --use-blacklist || true
		cat $BOOT/untried >>$BOOT/tried
	done
}

# Waits a moment for a device that has yet to appear. The guard ends a wait that lasts.
pause() {
	sleep 0.5
	load_drivers
}
