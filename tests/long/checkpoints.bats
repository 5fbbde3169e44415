#!/usr/bin/env bats
# Runs in checkpoints that come by time, which the server allows at most every 30 seconds.

load ../local

# timed_workload KEYS
timed_workload() {
	printf '%s\n' 'rounds: 1' 'factors: {run: {a: {}}}' 'postgres: {checkpoint_timeout: 30s}' \
		"workloads: {w: {scale: 1, clients: 1, duration: {checkpoints: 1}, $1}}" >m.yaml
}

@test "a timed cycle lasts about as long as checkpoint_timeout" {
	timed_workload 'script: simple-update, rate: 100'
	run_local
	assert_status 0
	assert_json '.trials[0].measurements[0].metrics |
		.checkpoints == 1 and .checkpoint_cycle_s > 20 and .checkpoint_cycle_s < 45'
}

@test "a script that writes no WAL fails with that cause, and is not tried again" {
	echo 'SELECT 1;' >idle.sql
	timed_workload 'script: idle.sql, rate: 20'
	run_local
	assert_status 1
	assert_json '.trials | length == 1 and (.[0].reason | contains("next to no WAL"))'
}

@test "a checkpoint between the warm-up and the measurement fails the trial" {
	timed_workload 'script: simple-update, rate: 20, before: psql -c CHECKPOINT'
	run_local
	assert_status 1
	assert_json '.trials[0].reason | contains("a checkpoint finished during the command")'
}
