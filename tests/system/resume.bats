#!/usr/bin/env bats
# labrun resume, through --local.
# shellcheck disable=SC2154 # the helpers set campaign

load ../local

# Four trials, of which the third hangs at its first attempt.
start_until_third_trial() {
	local count=$PWD/count
	one_workload "scale: 1, before: 'echo >>$count; [ \$(wc -l <$count) != 3 ] || exec sleep 600'"
	sed -i 's/{a: {}}/{a: {}, b: {}}/' m.yaml
	start_campaign --local --matrix m.yaml --rounds 2 --out "$1"
	await 120 third_has_begun || { cat log && false; }
}

third_has_begun() {
	[ "$(wc -l <count)" = 3 ]
} 2>/dev/null

@test "after kill -9, it keeps the schedule, repeats nothing, and records the lost attempt" {
	start_until_third_trial out
	run labrun resume out
	assert_status 3
	assert_output_has 'still running'

	local server finished
	server=$(campaign_vm)
	kill -KILL "$campaign"
	await_campaign
	finished=$(ask 'SELECT uuid FROM trials ORDER BY id')
	mv out moved
	run --separate-stderr labrun resume moved --format json
	assert_status 0
	assert_json '[.trials[] | [.round, .attempt, .status]]
		== [[1, 1, "ok"], [1, 1, "ok"], [2, 1, "interrupted"], [2, 2, "ok"], [2, 1, "ok"]]'
	assert_json '[.trials[].variant] | .[0] == .[4] and .[1] == .[3] and .[0] != .[1]'
	assert_json '.factor_effects[0].n == 2'
	mv moved out
	assert_equal "$(ask 'SELECT uuid FROM trials ORDER BY id LIMIT 2')" "$finished"
	run ! is_running "$server"

	run labrun resume out
	assert_status 0
	assert_output_has '0 of 4 trials to go'
	assert_equal "$(ask 'SELECT count(*) FROM trials')" 5
}

@test "SIGTERM says how to resume, which refuses an experiment that has changed" {
	start_until_third_trial 'my results'
	kill -TERM "$campaign"
	await_campaign
	assert_status 143
	assert_output_has "labrun resume 'my results'"

	cp -R 'my results' out
	sed -i 's/clients: 1/clients: 2/' out/matrix.yaml
	run labrun resume out
	assert_status 2
	assert_output_has 'its matrix or its inputs have changed'
	cmp {out,'my results'}/results.sqlite

	cp 'my results/matrix.yaml' out
	ask "UPDATE variants SET system_sha256 = 'another' WHERE name = 'b'; DELETE FROM checksums"
	run labrun resume out
	assert_status 2
	assert_output_has 'PostgreSQL of b has changed'

	labrun resume 'my results'
}

@test "a campaign that was killed as it began can begin again in the same folder" {
	one_workload 'scale: 1'
	mkdir out
	echo 'rounds: half written' >out/matrix.yaml
	run labrun --local --matrix m.yaml --out out
	assert_status 2

	printf journal.jsonl >out/in-progress
	run labrun resume out
	assert_status 2
	assert_output_has 'give its command again'
	labrun --local --matrix m.yaml --out out
	[ ! -e out/in-progress ]
}
