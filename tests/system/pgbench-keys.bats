#!/usr/bin/env bats
# Retries, the latency limit, partitions, mixes and runs in checkpoints, with a real pgbench.

load ../local

METRICS='.trials[0].measurements[0].metrics'

assert_check() {
	assert_json "any(.trials[0].checks[]; .subject == \"$1\" and .observed == \"$2\" and .passed)"
}

@test "each script of a mix has its own figures, and retries are counted" {
	cat >conflict.sql <<-'END'
		DO $$ BEGIN RAISE serialization_failure; END $$;
	END
	echo 'SELECT pg_sleep(0.02);' >'slow one.sql'
	one_workload 'scale: 1, script: [conflict.sql, slow one.sql, select-only], transactions: 60,
		max_tries: 3, options: [-nr, --failures-detailed]'
	run_local
	assert_status 0
	assert_check 'pgbench tries' 3
	assert_json "$METRICS"' | .failed_transactions > 0 and
		.retried_transactions == .failed_transactions and .retries == 2 * .failed_transactions and
		.["script.conflict.failed_transactions"] == .failed_transactions and
		.["script.conflict.tps"] == 0 and .["script.slow_one.latency_ms"] >= 20 and
		(.["script.slow_one.tps"] + .["script.select-only.tps"] - .tps | fabs) < 0.001'
	assert_json '[.scripts[].script] == ["conflict", "slow_one", "select-only"]'
	grep -q 'statement latencies' out/trials/*/pgbench-1.log
	for format in text md html csv; do
		run labrun report out --format "$format"
		assert_output_has slow_one
	done
}

@test "a latency limit under a fractional rate counts late and skipped transactions" {
	echo 'SELECT pg_sleep(0.05);' >slow.sql
	one_workload 'scale: 1, script: slow.sql, rate: 200.5, latency_limit: 20ms, transactions: 60'
	run_local
	assert_status 0
	assert_check 'pgbench latency limit' '20 ms'
	grep -q -- --rate=200.5 out/trials/*/pgbench-1.log
	assert_json "$METRICS"' | .skipped_transactions > 0 and .late_pct == 100 and
		.late_transactions == .transactions and .skipped_transactions + .transactions == 60'
	assert_json '.variants[0].cells[0].held_rate == false'
}

@test "partitions get a data set of their own, even after a workload that only reads" {
	cat >m.yaml <<-'END'
		rounds: 1
		x-short: &short {scale: 1, clients: 1, warmup: 0s, transactions: 5}
		workloads:
		  plain: *short
		  parted: {<<: *short, partitions: 3, options: --partition-method hash}
		factors: {run: {a: {}}}
	END
	run_local
	assert_status 0
	assert_check 'pgbench partitions' 3
	grep -q '^partition method: hash' out/trials/*/pgbench-2.log
	run ! grep -q '^partition' out/trials/*/pgbench-1.log
}

@test "a run in checkpoints ends with its last one, and loses no transaction" {
	cat >wal.sql <<-'END'
		INSERT INTO pgbench_history (aid) VALUES (length(
			pg_logical_emit_message(true, 'filler', repeat('x', 400000))::text));
	END
	cat >m.yaml <<-'END'
		rounds: 1
		postgres: {max_wal_size: 32MB, min_wal_size: 32MB, log_checkpoints: on, autovacuum: off}
		workloads: {w: {script: wal.sql, scale: 1, clients: 2, rate: 60, duration: {checkpoints: 3}}}
		factors: {run: {a: {}}}
	END
	run_local
	assert_status 0
	assert_check 'checkpoints in the warm-up' 1
	assert_check 'checkpoint cycles' 3
	assert_json "$METRICS"' | .checkpoints == 3 and .rows_written == .transactions and
		.wal_bytes > 16e6 and .full_page_images > 0 and .checkpoint_cycle_s > 0'
	[ "$(grep -c 'checkpoint complete' out/trials/*/server-1.log)" -ge 4 ]
	run labrun report out
	assert_output_has 'full-page images/tx'
	assert_output_has 'WAL/tx'
	assert_output_has 'measured for 3'
	assert_output_lacks --duration
}
