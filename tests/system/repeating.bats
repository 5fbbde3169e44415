#!/usr/bin/env bats
# A failure that will repeat stops its variant, and no other does. The tests use --local.
# shellcheck disable=SC2154 # the helpers set campaign

load ../local

@test "a broken script stops its variant, also after resume, and is named with the phase" {
	echo 'SELECT nowhere FROM pgbench_branches;' >mine.sql
	one_workload 'scale: 1, script: mine.sql, warmup: 1s'
	run_local --rounds 3
	assert_status 1
	assert_json '.trials[0].reason | test("^while warming up with .*mine.sql: ")'
	assert_json '[.trials[1:][] | .status == "failed" and (.reason | startswith("not run"))] == [true, true]'

	sqlite3 out/results.sqlite 'DELETE FROM trials WHERE round = 3; DELETE FROM checksums'
	run --separate-stderr labrun resume out --format json
	assert_status 1
	assert_json '.trials[2].reason | startswith("not run")'
	assert_equal "$(ls out/trials)" 001-a
}

@test "a cancelled statement does not, nor does any failure of a variant that has worked" {
	echo 'SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(60);' >cancel.sql
	one_workload 'scale: 1, script: cancel.sql'
	run_local --rounds 2
	assert_status 1
	assert_json '[.trials[].reason | startswith("while measuring with ")] == [true, true]'

	one_workload "scale: 1, before: 'mkdir $PWD/once || no-such-program'"
	run_local --rounds 3
	assert_json '[.trials[].reason | values | contains("exit code 127")] == [true, true]'
}
