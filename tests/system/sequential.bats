#!/usr/bin/env bats
# `rounds: auto` and `labrun extend`, through --local.
# shellcheck disable=SC2154 # the helpers set campaign

load ../local

third_has_begun() {
	[ "$(wc -l <count)" = 3 ]
} 2>/dev/null

@test "a campaign stops at its budget, and an extension survives a kill and checks the experiment" {
	one_workload "scale: 1, before: 'echo >>$PWD/count; [ ! -e $PWD/hang ] || exec sleep 600'"
	sed -i 's/{a: {}}/{a: {}, b: {}}/' m.yaml
	run_local --rounds auto --budget 10ms --slice off
	assert_status 0
	assert_json '[.design, .stopped, .rounds, .good_trials] == ["sequential", "budget", 2, 4]'

	cp out/matrix.yaml saved.yaml
	sed -i 's/transactions: 20/transactions: 21/' out/matrix.yaml
	run labrun extend out --rounds 1
	assert_status 2
	assert_output_has 'cannot extend out'
	assert_equal "$(ask 'SELECT count(*) FROM stages')" 1
	cp saved.yaml out/matrix.yaml

	printf '\n\n' >count
	touch hang
	start_campaign extend out --rounds 2
	await 120 third_has_begun || { cat log && false; }
	kill -KILL "$campaign"
	await_campaign
	rm hang
	run --separate-stderr labrun resume out --format json
	assert_status 0
	assert_stderr_has '4 of 8 trials to go'
	assert_json '[.design, .stopped, .rounds, .good_trials] == ["sequential", null, 4, 8]'
	assert_json '.factor_effects[0].n == 4'
	grep -q '4 rounds' out/report.html
}
