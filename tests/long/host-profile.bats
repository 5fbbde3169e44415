#!/usr/bin/env bats
# A profile on a rehearsal host that has no perf.
# shellcheck disable=SC2154 # helpers set variables

load ../helpers
load ../hosts

setup_file() {
	start_rig bios
}

teardown_file() {
	stop_rig
}

@test "a host gets perf, and its profile names wait events and functions" {
	set_host_key boot kexec
	echo 'SELECT pg_sleep(0.02), count(*) FROM generate_series(1, 10000);' >half.sql
	cat >m.yaml <<-'END'
		rounds: 1
		profile_rounds: 1
		workloads: {w: {script: ./half.sql, scale: 1, clients: 1, warmup: 0s, duration: 4s}}
		factors: {run: {a: {}}}
	END
	run --separate-stderr labrun --host rig --matrix m.yaml --out out --format json
	assert_status 0
	run labrun report out
	assert_output_has 'Timeout:PgSleep'
	run labrun report out --format folded
	assert_output_has ExecMakeTableFunctionResult
	assert_restored
}
