#!/usr/bin/env bats
# Real boots: a whole campaign, its results, and what is left when one is cut short.
# shellcheck disable=SC2154 # bats and the helpers set stderr and campaign

load ../helpers

teardown() {
	end_campaign
}

start_long_measurement() {
	start_campaign --matrix smoke --only 4k --duration 10min --out out
	await 900 grep -q measuring log
	vm=$(campaign_vm)
	mapfile -t folders < <(campaign_folders)
	is_running "$vm"
	assert_equal "${#folders[@]}" 2
}

assert_nothing_left() {
	! is_running "$vm" || fail "the VM still runs"
	for folder in "${folders[@]}"; do
		[ ! -e "$folder" ] || fail "$folder is still there"
	done
}

@test "smoke runs to a report, keeps its evidence, and is never overwritten" {
	run --separate-stderr labrun --matrix smoke --seed 7 --out 'my results, é'
	assert_status 0
	assert_stderr_has 'trial 4 of 4'
	[[ $stderr != *$'\e'* ]] || fail "escape codes in a pipe"
	assert_equal "$(awk 'length > 80' <<<"$output")" ''
	assert_output_has '2 MB'
	local printed=$output

	run labrun report 'my results, é'
	assert_equal "${output//$'\n'/ }" "${printed//$'\n'/ }"
	cd 'my results, é'
	run labrun report . --format json
	assert_json '.seed == 7 and ([.trials[].boot_id] | unique | length == 4)'
	assert_json '[.trials[].variant] | . == reverse'
	assert_json '.factor_effects[0].n == 2'
	assert_equal "$(sqlite3 results.sqlite 'PRAGMA integrity_check')" ok
	for trial in trials/*; do
		[ -s "$trial/console.log" ]
		grep -q 'ready to accept' "$trial/server-1.log"
		grep -q '^tps = ' "$trial/pgbench-1.log"
	done
	assert_json '.packages | length > 100' images/debian12-pg15.lock
	labrun report . --format html | cmp - report.html
	labrun --matrix matrix.yaml --dry-run

	local before
	before=$(sha256sum results.sqlite)
	run labrun --matrix smoke --out .
	assert_status 2
	assert_equal "$(sha256sum results.sqlite)" "$before"
}

@test "Ctrl-C leaves no VM behind, and the trial on record" {
	start_long_measurement
	# A terminal signals the whole process group.
	kill -INT -- "-$campaign"
	await_campaign
	assert_status 130
	assert_nothing_left

	run labrun report out --format json
	assert_status 1
	assert_json '[.trials[].status] == ["interrupted"]'
}
