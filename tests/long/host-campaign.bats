#!/usr/bin/env bats
# One short campaign on a rehearsal host. host-grub.bats has the ways in which one can fail.

load ../helpers
load ../hosts
load ../slices

setup_file() {
	start_rig bios
}

teardown_file() {
	stop_rig
}

@test "a host boots a kernel parameter once, loads a setup's files, and is restored" {
	# On a busy machine, an emulated boot is slow, and must not be taken for a hang.
	set_host_key boot_timeout 10min
	printf '%s\n' 'CREATE TABLE t (a int);' '\ir rows.sql' >setup.sql
	echo 'INSERT INTO t VALUES (1);' >rows.sql
	# This divides by zero unless the included file was loaded.
	echo 'SELECT 1 / count(*) FROM t;' >query.sql
	cat >m.yaml <<-'END'
		rounds: 1
		workloads: {own: {setup: setup.sql, script: query.sql, clients: 1, warmup: 0s, duration: 1s}}
		factors: {pages: {2m: {cmdline: hugetlb-2m, postgres: {huge_pages: on}}}}
	END
	run --separate-stderr labrun --host rig --matrix m.yaml --out out --format json
	assert_status 0
	assert_json '.trials | length == 1 and .[0].status == "ok"'
	assert_json '.trials[0].observed | .page_size_kb == 2048 and (.cmdline | contains(" hugepages="))'
	grep -aq 'labrun: one test boot' out/trials/*/console.log
	assert_restored
}

@test "variants that can share a boot of the host take turns in it" {
	set_host_key boot_timeout 10min
	set_host_key boot kexec
	logging_matrix 300ms
	run --separate-stderr labrun --host rig --matrix m.yaml --out out --format json
	assert_status 0
	assert_json '.slice_ms == 300 and ([.trials[].boot_id] | length == 2 and .[0] == .[1])'
	assert_no_pause_was_counted
	turns=$(count_turns)
	((turns >= 10 && turns <= 40)) || fail "the servers took $turns turns"
	assert_restored
}
