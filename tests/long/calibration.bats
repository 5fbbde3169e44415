#!/usr/bin/env bats
load ../helpers

@test "intervals and verdicts keep their rates in fixed, sequential and extended designs" {
	run unit-tests -m slow -p /calibration
	assert_status 0
	assert_output_has "6 variants, 6 rounds"
	assert_output_has "2 variants, 0 rounds, extended to at most 60"
	assert_output_has "2 variants, 6 rounds, extended to at most 40"
}
