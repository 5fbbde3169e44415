#!/usr/bin/env bats
# kill -9 and power cuts of the controller, at any moment.
# shellcheck disable=SC2030,SC2031,SC2154 # each test has its own cache; the helpers set campaign

load ../local

# go_on FOLDER ARGUMENT...: resumes the campaign, or begins it if it has no results yet.
go_on() {
	if [ -e "$1/results.sqlite" ]; then
		start_campaign resume "$1"
	else
		start_campaign --matrix m.yaml --seed 5 --out "$@"
	fi
}

# The database is sound, and still has every trial that it had at the last look.
assert_nothing_lost() {
	[ -e "$1/results.sqlite" ] || { [ ! -s known ] && return; }
	run labrun report "$1" --format json
	[ "$status" -le 1 ] || fail "no report"
	assert_equal "$(sqlite3 "$1/results.sqlite" 'PRAGMA integrity_check; PRAGMA foreign_key_check')" ok
	touch known
	jq --raw-output '.trials[] | "\(.uuid) \(.status)"' <<<"$output" >latest
	head -n "$(wc -l <known)" latest | cmp - known
	mv latest known
}

# assert_complete FOLDER ARGUMENT...: one good trial for each turn, in the order of the schedule.
assert_complete() {
	local schedule
	schedule=$(labrun --matrix m.yaml --seed 5 "${@:2}" --dry-run --format json |
		jq --compact-output '[.schedule[][]]')
	run labrun report "$1" --format json
	assert_status 0
	assert_json "[.trials[] | select(.status == \"ok\").variant] == $schedule"
	assert_json 'all(.trials[]; .status != "failed")'
	assert_equal "$(find "$1/trials" -mindepth 1 -maxdepth 1 | wc -l)" "$(jq '.trials | length' <<<"$output")"
	[ ! -e "$1/in-progress" ]
}

# An interrupted initdb leaves one of 56 bytes, as it does anywhere.
orphaned_segments() {
	awk '$4 > 4096 && $7 == 0' /proc/sysvipc/shm
}

two_variants() {
	one_workload 'scale: 1'
	sed -i "s/{a: {}}/{a: {}, b: {}}/; s/^rounds: 1/rounds: $1/" m.yaml
}

@test "100 kills at seeded moments lose no finished trial, and leave nothing behind" {
	export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
	two_variants 4
	local kills=0 campaigns=0 segments
	echo 'postgres: {shared_memory_type: sysv}' >>m.yaml
	segments=$(orphaned_segments)
	RANDOM=7
	while ((kills < 100)); do
		go_on out --local
		# Ever longer spans, so that a slow machine gets through its preparation too.
		local span=$((600 + 300 * (kills % 10))) && sleep "$((RANDOM % span))e-3"
		kill -KILL "$campaign" || true
		await_campaign
		if [ "$status" -eq 0 ]; then
			assert_complete out --local
			rm -rf out known
			((campaigns += 1))
		else
			assert_status 137
			((kills += 1))
			assert_nothing_lost out
		fi
	done
	go_on out --local
	await_campaign
	assert_complete out --local
	echo "# $kills kills in $((campaigns + 1)) campaigns" >&3

	labrun clean
	assert_equal "$(find "$XDG_STATE_HOME" "$XDG_CACHE_HOME/labrun/scratch" -type f -size +0)" ''
	assert_equal "$(orphaned_segments)" "$segments"
}

@test "a kill in each phase of a VM trial costs only that attempt" {
	tiny_matrix m.yaml <<<'factors: {run: {a: {}, b: {}}}'
	sed -i 's/warmup: 0s/warmup: 1s/' m.yaml
	local phase line vms=()
	for phase in booting 'checking the kernel' 'copying the data' 'starting PostgreSQL' \
		'checking PostgreSQL' 'warming up' measuring 'checking again' stopping; do
		rm -f log
		mkfifo log
		go_on out
		while read -r line && [[ $line != "trial 2 of 2, "*": $phase,"* ]]; do :; done <log
		# QEMU is started a moment after that line.
		[ "$phase" != booting ] || await 60 pgrep --parent "$campaign" qemu
		mapfile -t -O "${#vms[@]}" vms < <(pgrep --parent "$campaign" qemu)
		kill -KILL "$campaign"
		rm log && touch log
		await_campaign
		assert_status 137
		assert_nothing_lost out
	done
	labrun resume out
	assert_complete out
	assert_json '.trials | length == 11'
	for vm in "${vms[@]}"; do
		run ! is_running "$vm"
	done
}

# Shutting a filesystem down without a flush drops all that was not synced, as a power cut does.
@test "power cuts lose no finished trial" {
	[ "$(id -u)" -eq 0 ] && [ -e /dev/loop-control ] || skip "it needs root and loop devices"
	two_variants 4
	truncate --size=1G disk.img
	mkfs.ext4 -q disk.img
	mkdir disk
	mount -o loop disk.img disk
	export XDG_CACHE_HOME=$PWD/disk/cache
	RANDOM=11
	for trial in 1 3 5 7; do
		go_on disk/out --local
		await 120 grep -q "trial $trial of 8, .*: ok\|trial $((trial + 1)) of 8" log
		sleep "$((RANDOM % 300))e-3"
		kill -STOP "$campaign"
		xfs_io -x -c shutdown disk
		kill -KILL "$campaign"
		await_campaign
		await 30 umount disk
		mount -o loop disk.img disk
		assert_nothing_lost disk/out
		assert_json "[.trials[] | select(.status == \"ok\")] | length >= $trial"
	done
	labrun resume disk/out
	run labrun report disk/out --format json
	assert_status 0
	for folder in $(jq --raw-output '.trials[] | select(.status == "ok").folder' <<<"$output"); do
		grep -q 'ready to accept' "disk/out/$folder/server-1.log"
	done
}

teardown() {
	end_campaign
	! mountpoint -q disk || umount --lazy disk
}
