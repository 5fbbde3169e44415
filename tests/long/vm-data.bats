#!/usr/bin/env bats
# Data sets that are disks, as in VMs.

load ../local

@test "every measurement of every trial starts from the same data" {
	# It works once on a copy of the data set, and would fail on any that it had touched.
	echo 'CREATE TABLE touched ();' >once.sql
	cat >m.yaml <<-'END'
		rounds: 2
		vm: {memory: 1GB}
		workloads:
		  first: &once {script: once.sql, scale: 1, clients: 1, warmup: 0s, transactions: 1}
		  second: *once
		factors: {run: {a: {}}}
	END
	run --separate-stderr labrun --matrix m.yaml --out out --format json
	assert_status 0
	assert_json '[.trials[].measurements[] | select(.tps > 0)] | length == 4'
}

@test "the data survives a reboot before each measurement" {
	one_workload 'scale: 1, script: tpcb-like, repeats: 2, reset: trial, cache: cold, during: sleep 600,
		before: psql -XAtc "SELECT count(*) FROM pgbench_history"' \
		'reboot: measurement' 'vm: {memory: 1GB}' 'postgres: {fsync: off}'
	run --separate-stderr labrun --matrix m.yaml --out out
	assert_status 0
	assert_equal "$(cat out/trials/*/commands-*/before.log | xargs)" '0 20'
	assert_equal "$(ask 'SELECT count(DISTINCT boot_id) FROM boots')" 2
	[ -s out/trials/001-a/console-2.log ]
}
