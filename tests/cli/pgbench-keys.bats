#!/usr/bin/env bats
# What a dry run says of pgbench's options, and of runs in checkpoints.

load ../helpers

# check KEYS [OPTION...]: a dry run of a workload with these keys.
check() {
	printf '%s\n' "workloads: {w: {$1}}" 'factors: {run: {a: {}}}' >m.yaml
	run labrun --matrix m.yaml --dry-run "${@:2}"
}

# refuses KEYS WORDS [OPTION...]
refuses() {
	check "$1" "${@:3}"
	assert_status 2
	assert_output_has m.yaml:1:
	assert_output_has "$2"
}

@test "an option that labrun sets is refused with its key, however it is spelled" {
	refuses 'options: [--rate=5]' "key \`rate\`"
	refuses 'options: [-nR5]' "key \`rate\`"
	refuses 'options: [--max-tries, "4"]' "key \`max_tries\`"
	refuses 'options: [--transac=4]' 'such as --transactions'
	refuses 'options: [--aggregate-interval=1]' 'the log'
	refuses 'options: [-n, shop]' 'for a database'
	refuses 'options: [--fillfactor]' 'needs a value'
	refuses 'options: [--partition-method=hash]' 'needs partitions'
}

@test "an option that pgbench lacks is refused, in VMs and locally" {
	refuses 'options: [--exit-on-abort]' 'pgbench refuses --exit-on-abort'
	refuses 'options: [--report-latencies]' 'pgbench refuses --report-latencies'
	echo '{suite: sid, postgres: 40}' >future.yaml
	check 'options: [--turbo]' --set image=future.yaml
	assert_status 0
	refuses 'options: [--turbo]' 'pgbench refuses --turbo' --local
	refuses 'options: [-F, "5"]' 'pgbench refuses --fillfactor=5' --local
}

@test "keys that cannot work together are refused" {
	echo 'CREATE TABLE t (n int);' >t.sql
	echo 'TABLE t;' >s.sql
	refuses 'script: s.sql, setup: t.sql, partitions: 2' 'the setup makes all the data'
	refuses 'max_tries: 0, transactions: 5' 'for ever'
	refuses 'latency_limit: 50' 'a number and a unit'
	refuses 'rate: 0' 'is not a rate'
	refuses 'duration: {checkpoints: 1}' 'no checkpoint would come'
	refuses 'script: tpcb-like, duration: {checkpoint: 1}' 'checkpoints'
	refuses 'script: tpcb-like, duration: {}' 'is empty'
	refuses 'script: tpcb-like, duration: {checkpoints: 1}, cache: cold' 'would undo'
	refuses 'script: tpcb-like, duration: {checkpoints: 1}, clients: 100' 'max_connections: 101'
}

@test "a dry run shows the keys" {
	check 'script: tpcb-like, rate: 0.25, max_tries: 0, latency_limit: 1.5s, partitions: 8,
		options: -rF 80, duration: {checkpoints: 2}' --format json
	assert_status 0
	assert_json '.workloads[0] | .rate == 0.25 and .max_tries == 0 and .latency_limit_ms == 1500 and
		.partitions == 8 and .options == ["-r", "--fillfactor=80"] and .duration_seconds == null and
		.duration_checkpoints == 2 and .warmup_checkpoints == 1'
	assert_json '.warnings == [] and .estimated_seconds > 6 * 3 * 300'
}

@test "a dry run says when a run that writes is too short for a checkpoint" {
	check 'script: tpcb-like, duration: 1min'
	assert_output_has 'too short to hold a'
	check 'script: tpcb-like, duration: 1min' --format json
	assert_json '.warnings[0] | contains("checkpoint_timeout is 5 min")'
	check 'script: tpcb-like, duration: 1min' --set postgres.checkpoint_timeout=45s
	assert_output_lacks 'too short'
	check 'script: select-only, duration: 1min'
	assert_output_lacks 'too short'
	echo 'factors: {load: {a: {}, b: {workloads: {w: {script: tpcb-like}}}}}' >m.yaml
	echo 'workloads: {w: {duration: 1min}}' >>m.yaml
	run labrun --matrix m.yaml --dry-run
	assert_output_has 'too short to hold a'
}
