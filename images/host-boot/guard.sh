#!/bin/sh
# Ends a host's boot into an image: when the controller asks for that, when the boot has failed, and
# when no controller has been logged in for PATIENCE seconds. The next boot is then the host's own,
# unless the controller has armed another. A hardware watchdog does the same for a kernel that hangs.
# shellcheck source=images/host-boot/common.sh
. /run/labrun-boot/common.sh
echo -1000 >/proc/self/oom_score_adj
mkdir $BOOT/logins
# Watchdogs count to ten minutes at most.
limit=$((${PATIENCE:?} < 300 ? PATIENCE : 300))
fed='' feeders=''

# The feeders run in real time, so that no load can starve them.
feed_new_watchdogs() {
	for device in /dev/watchdog[0-9]*; do
		case "$fed " in *"$device "*) continue ;; esac
		[ -c "$device" ] || continue
		chrt --fifo 1 watchdog -F -T $limit -t 10 "$device" &
		fed="$fed $device" feeders="$feeders $!"
	done
}

# runner/host/boot-state.sh names a file after the sshd process of each of labrun's connections.
has_controller() {
	for login in "$BOOT"/logins/*; do
		[ ! -d "/proc/${login##*/}" ] || return 0
		[ ! -e "$login" ] || rm "$login"
	done
	return 1
}

read_clock() {
	IFS=. read -r clock _ </proc/uptime
}

# Says why the boot ends, on the console and for the controller. Then removes the boot entry, since
# the controller may never come to do that.
give_back() {
	{
		echo "the image gave up while $(cat $BOOT/step)"
		tail -n 40 $BOOT/log | uniq | tail -n 4
	} >$BOOT/reason
	while IFS= read -r line; do
		echo "<2>labrun: $line" >/dev/kmsg
	done <$BOOT/reason
	[ -d "$HOST${LEASE:?}" ] || return 0
	cp $BOOT/reason "$HOST$LEASE/${REASON_FILE:?}"
	chroot $HOST flock "$LEASE/token" sh -c "$(cat $BOOT/undo.sh)" sh "$LEASE" '' "${BOOT_FILES:?}"
}

# A controller that asks for a reboot would wait long for an answer that the reboot cuts off.
await_logout() {
	tries=30
	while has_controller && [ $((tries -= 1)) -gt 0 ]; do
		sleep 0.1
	done
}

# leave asked|failed
leave() {
	trap '' TERM
	# A disk that no longer answers must not hold the host.
	{ sleep $limit && reboot -f -n; } &
	if [ "$1" = asked ]; then await_logout; else give_back; fi
	# A boot loader replays no journal, so each filesystem is left clean, even under a live server.
	for filesystem in "$BOOT"/filesystems/*; do
		mount -o remount,ro "$filesystem" || fsfreeze --freeze "$filesystem"
	done
	# A feeder that is told to end stops its watchdog, which might otherwise reset the next boot.
	for feeder in $feeders; do
		kill "$feeder" && wait "$feeder"
	done
	[ "$1" = failed ] || ! grep -qsx 1 /sys/kernel/kexec_loaded || kexec --exec
	reboot -f -n
}

trap 'leave asked' TERM
read_clock
last_seen=$clock
while [ ! -e $BOOT/failed ]; do
	feed_new_watchdogs
	read_clock
	# Beside a measurement, the guard wakes seldom.
	seconds=1
	if has_controller; then
		step "waiting for the controller to log in again"
		last_seen=$clock seconds=10
	fi
	[ $((clock - last_seen)) -lt "$PATIENCE" ] || break
	sleep $seconds &
	wait $!
done
leave failed
