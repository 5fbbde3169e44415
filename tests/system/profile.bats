#!/usr/bin/env bats
# Profiled rounds through --local. tests/long/profile.bats plants causes, and tries the rest.
# shellcheck disable=SC2154 # bats's `run` sets stderr

load ../local

@test "a profile is added to a finished campaign, and changes nothing else in its report" {
	echo 'SELECT pg_sleep(0.02), count(*) FROM generate_series(1, 50000);' >sleep.sql
	one_workload 'scale: 1, script: ./sleep.sql'
	run_local
	assert_json '.profile == null'
	local before=$output
	run labrun report out --format folded
	assert_status 2

	run --separate-stderr labrun extend out --profile-rounds 1 --format json
	assert_status 0
	assert_json "del(.profile) == ($before | del(.profile))"
	assert_json '.profile | .good_trials == 1 and (.variants[0] | .per == "transaction" and
		any(.waits[]; .name == "Timeout:PgSleep" and .us_per_tx > 10000) and .io.data_reads >= 0)'
	assert_equal "$(ask 'SELECT count(DISTINCT trial) FROM figures')" 1

	# A container may forbid perf, and the report must then say so.
	if perf stat -e cpu-clock:u true 2>/dev/null; then
		labrun report out --format folded | grep -qE '^a;main;.*;PortalRun;.* [0-9]+$'
		grep -q "class='flame'" out/report.html
	else
		assert_json 'any(.profile.notes[]; test("perf_event_paranoid|linux-perf"))'
	fi
}
