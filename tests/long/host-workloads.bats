#!/usr/bin/env bats
# The kinds of workload other than pgbench, on a rehearsal host.
# shellcheck disable=SC2154,SC2016 # helpers set variables; inner shells expand

load ../helpers
load ../hosts

setup_file() {
	start_rig bios
}

teardown_file() {
	stop_rig
}

@test "a query, a command, a start and a recovery are measured in one boot of a host" {
	set_host_key boot kexec
	cat >m.yaml <<-'END'
		rounds: 1
		workloads:
		  count: {query: SELECT count(*) FROM pgbench_accounts, scale: 1}
		  driver:
		    command: psql -XAtc "SELECT 'rows ' || count(*) FROM pgbench_tellers"
		    metrics: {rows: {pattern: 'rows (\d+)', better: higher, unit: rows}}
		    scale: 1
		  start: {server: start, scale: 1}
		  replay: {server: recovery, scale: 1, writes: {script: tpcb-like, transactions: 100}}
		factors: {run: {a: {}}}
	END
	run --separate-stderr labrun --host rig --matrix m.yaml --out out --format json
	assert_status 0
	assert_json '.trials[0].measurements | map({(.workload): .}) | add |
		.count.answer_rows == 1 and .count.metrics.time_ms > 0 and .driver.metrics.rows == 10 and
		.start.metrics.time_ms > 0 and .replay.metrics.wal_replayed_bytes > 0'
	assert_restored
}
