#!/usr/bin/env bats
load ../helpers

@test "intervals and verdicts keep their rates in designs of up to six variants" {
	run unit-tests -m slow -p /calibration
	assert_status 0
	assert_output_has "6 variants, 6 rounds"
}
