#!/usr/bin/env bats
# The ways in which a boot of the image fails, on a host that has no BMC to help it.
# shellcheck disable=SC2016,SC2154 # $ and ` as text; the helpers set stderr and campaign

load ../helpers
load ../hosts

setup_file() {
	RIG_SYSTEM=image start_rig bios
	sed -i '/^power:/,/^console:/d' lab/hosts/rig.yaml
}

teardown_file() {
	stop_rig
}

await_measurements() {
	await 900 awk -v wanted="$1" '/: measuring/ { count++ } END { exit count < wanted }' log ||
		{ cat log && false; }
}

# A login costs an emulated host seconds, so this waits for the console to show a reboot first.
runs_own_system() {
	tail -n 3 "$RIG/console.log" | grep -aq 'login: ' &&
		on_rig -o ConnectTimeout=10 '! grep -q labrun.trial /proc/cmdline' 2>/dev/null
}

# In a boot of the image, prints the path of the image's file.
image_file() {
	on_rig 'cat /sys/block/loop0/loop/backing_file'
}

@test "the host returns by itself from a panic, a missing root, no network and a dead controller" {
	tiny_matrix m.yaml <<-'END'
		factors:
		  boot:
		    good: {}
		    panics: {append: initcall_blacklist=populate_rootfs}
		    no-root: {append: module_blacklist=virtio_blk}
		    no-network: {append: module_blacklist=virtio_net}
	END
	# With this seed the good variant comes last, and it measures until its controller dies.
	start_campaign --host rig --matrix m.yaml --seed 2 --retries 0 --duration 1h --out out
	await 2400 grep -q 'trial 4 of 4, good: measuring' log || { cat log && false; }
	run labrun host check rig
	assert_status 3
	assert_output_has "(process $campaign, matrix m)"
	run "$RIG/ssh" true
	assert_status 255
	assert_output_has 'admits only its controller'
	kill -KILL "$campaign"
	await_campaign

	await 600 runs_own_system
	grep -aq 'labrun: the image gave up while waiting for the controller to log in again' "$RIG/console.log"
	assert_equal "$(fingerprint | diff before - | grep '^[<>]' | sort | xargs)" \
		'> /opt/labrun > /var/cache/labrun/labrun-images/data/labrun-live > /var/lib/labrun-lease'
	local boot
	boot=$(boot_id)
	labrun host restore rig
	assert_equal "$(boot_id)" "$boot"
	assert_restored

	run --separate-stderr labrun report out --format json
	assert_json '.trials[0:3] | length == 3 and all(.reason | startswith("rig came back in its normal boot"))'
	assert_json '.trials[] | select(.variant == "no-network").reason
		| contains("gave up while waiting for the network card 52:54:00")'
	grep -aq 'Kernel panic' "$RIG/console.log"
	grep -aq 'labrun: the image gave up while waiting for the filesystem' "$RIG/console.log"
}

@test "a watchdog ends a hang, which costs one attempt" {
	start_endless_campaign
	on_rig 'echo 0 >/proc/sys/kernel/panic; { sleep 1; echo c >/proc/sysrq-trigger; } >/dev/null 2>&1 &'
	await_measurements 2
	kill -INT "$campaign"
	await_campaign
	assert_status 130
	assert_restored
	run --separate-stderr labrun report out --format json
	assert_json '.trials[0].cause == "target_lost"'
}

@test "an image that was changed gives no number, and the next campaign copies it again" {
	start_endless_campaign
	on_rig "truncate --size=+4096 '$(image_file)'"
	kill "$(pgrep --parent "$campaign" --full '^[^ ]*ssh -M')"
	await_campaign
	assert_status 1
	run --separate-stderr labrun report out --format json
	assert_json '.trials[1].checks | map(select(.passed | not).subject) == ["image sha256"]'
	assert_restored

	rm -r out
	start_endless_campaign
	grep -q 'copying the image' log
	on_rig "rm '$(image_file)'"
	kill "$(pgrep --parent "$campaign" --full '^[^ ]*ssh -M')"
	await_campaign
	run --separate-stderr labrun report out --format json
	assert_json '.trials[1].reason | contains("the image gave up while mounting the image")'
	assert_restored
}
