#!/usr/bin/env bats
# Campaigns through GRUB under BIOS, and all the ways in which they end.
# shellcheck disable=SC2016,SC2154 # $ and ` as text; the helpers set stderr and campaign

load ../helpers
load ../hosts

# Without its initramfs, the kernel finds no root, and panics.
NO_ROOT=initcall_blacklist=populate_rootfs

setup_file() {
	start_rig bios
	# The owner's own entries, in a file that lacks its last newline.
	on_rig 'printf "menuentry theirs { true; }" >/boot/grub/custom.cfg'
}

teardown_file() {
	stop_rig
}

@test "1 GB pages are proven on pinned CPUs, and the host is restored as it was" {
	set_host_key server_cpus 0
	set_host_key client_cpus 1
	tiny_matrix m.yaml <<-'END'
		sysctl: {vm.swappiness: 7}
		append: dyndbg="file nothing.c +p" labtest.text=$prefix;{x}
		factors:
		  pages:
		    1g: {cmdline: hugetlb-1g, sysv_hugetlb: true,
		         postgres: {huge_pages: on, huge_page_size: 1GB, shared_memory_type: sysv}}
	END
	run --separate-stderr labrun --host rig --matrix m.yaml --out out --format json
	assert_status 0
	assert_json '.accelerator == "emulated" and (.warnings[0] | test("The host was emulated"))'
	assert_json '.trials[0].observed | .page_size_kb == 1048576 and .shm_type == "sysv"
		and (.cmdline | contains("console=ttyS0,115200") and contains("=$prefix;{x} "))'
	grep -q '^\$ env .* taskset .*1 /usr/lib/postgresql' out/trials/*/pgbench-1.log
	grep -aq 'labrun: one test boot' out/trials/*/console.log
	run ! grep -rqF -f "$RIG/bmc-password" out
	assert_restored
}

@test "a panic falls back to the normal boot, and a variant that keeps panicking is given up" {
	tiny_matrix m.yaml <<<"factors: {boot: {panics: {append: $NO_ROOT}}}"
	run --separate-stderr labrun --host rig --matrix m.yaml --rounds 3 --retries 0 \
		--out out --format json
	assert_status 1
	assert_json '.trials[0:2] | all(.reason | test("its normal boot") and test("Kernel panic"))'
	assert_json '.trials[2].reason | startswith("given up")'
	[[ $stderr != *power-cycling* ]]
	assert_restored
}

@test "a hang is ended over IPMI, and the next trial is good" {
	set_host_key boot_timeout 2min
	tiny_matrix m.yaml <<<"factors: {boot: {good: {}, hangs: {append: $NO_ROOT panic=0}}}"
	run --separate-stderr labrun --host rig --matrix m.yaml --seed 1 --retries 0 \
		--out out --format json
	assert_status 1
	assert_stderr_has 'power-cycling it through IPMI'
	assert_json '.trials | map(.variant) == ["hangs", "good"] and .[1].status == "ok"
		and (.[0].reason | startswith("the test boot hung"))'
	assert_restored
}

@test "a dropped connection costs one attempt, and Ctrl-C restores the host" {
	start_endless_campaign
	kill "$(pgrep --parent "$campaign" --full '^[^ ]*ssh -M')"
	await 900 awk '/: measuring/ { count++ } END { exit count < 2 }' log
	kill -INT "$campaign"
	await_campaign
	assert_status 130
	assert_restored
	run labrun report out --format json
	assert_json '.trials | map(.status) == ["failed", "interrupted"] and (.[0].reason | test("lost"))'

	sqlite3 out/results.sqlite "UPDATE machine_facts SET value = 'another' WHERE name = 'machine_id';
		DELETE FROM checksums"
	run labrun resume out
	assert_status 2
	assert_output_has 'is now another machine'
	assert_restored
}

@test "the lock names its owner, and after kill -9, the host can be restored" {
	start_endless_campaign
	run labrun host restore rig
	assert_status 3
	assert_output_has 'a campaign that still runs'

	local owner="(process $campaign, matrix m)"
	kill -KILL "$campaign"
	await_campaign
	# As if it had been killed at the worst moment, with the entry armed.
	on_rig grub-editenv /boot/grub/grubenv set next_entry=labrun
	run labrun --host rig
	assert_status 3
	assert_output_has "$owner"
	run env XDG_STATE_HOME="$PWD/another-controller" labrun host restore rig
	assert_status 3
	assert_output_has 'add --force'

	run labrun host restore rig
	assert_status 0
	assert_output_has 'rig is restored'
	assert_restored
}
