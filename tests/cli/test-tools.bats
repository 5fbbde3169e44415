#!/usr/bin/env bats
# The tools that judge everything else must be able to say no.

load ../helpers

# Runs tests/run on a unit suite that prints the given lines and exits with the given code.
run_unit_suite() {
	local exit_code=$1
	shift
	printf '%s\n' "$@" >tap
	printf '#!/bin/sh\ncat "%s"\nexit %d\n' "$PWD/tap" "$exit_code" >unit-tests
	chmod +x unit-tests
	run "$PROJECT/tests/run" . unit
}

@test "tests/run counts passes and skips" {
	run_unit_suite 0 1..2 "ok 1 a" "ok 2 b # SKIP a reason"
	assert_status 0
	assert_equal "${lines[-1]}" "1 passed, 0 failed, 1 skipped"
}

@test "tests/run counts a test that never ran as failed" {
	run_unit_suite 0 1..4 "ok 1 a" "not ok 2 b"
	assert_status 1
	assert_equal "${lines[-1]}" "1 passed, 3 failed, 0 skipped"
}

@test "tests/run fails a suite that crashes after its last test, or has none" {
	run_unit_suite 134 1..1 "ok 1 a"
	assert_status 1
	run_unit_suite 0 1..0
	assert_status 1
}

@test "check-layers allows only includes from earlier layers" {
	mkdir -p runner/config
	printf '#include "%s"\n' base/lab.h config/node.h stats/mean.h cli/cli.h >runner/config/a.c
	run "$PROJECT/tests/check-layers" runner
	assert_status 1
	assert_equal "$output" "runner/config/a.c:3: config/ may not include stats/mean.h
runner/config/a.c:4: config/ may not include cli/cli.h"
}
