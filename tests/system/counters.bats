#!/usr/bin/env bats
# The session that labrun opens during a warm-up, to read the counters after it.

load ../local
load ../index-counts

@test "the counters are read although the warm-up has ended labrun's session" {
	cat >evict.sql <<-'END'
		SELECT count(*) FROM pgbench_tellers;
		SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE backend_type = 'client backend' AND state = 'idle' AND pid <> pg_backend_pid();
	END
	cat >m.yaml <<-'END'
		rounds: 1
		workloads: {w: {script: evict.sql, scale: 1, clients: 1, warmup: 1s, duration: 1s}}
		factors: {run: {a: {}}}
	END
	run labrun --matrix m.yaml --local --out out
	assert_status 0
	assert_equal "$(sqlite3 out/results.sqlite \
		"SELECT value > 0 FROM figures WHERE metric = 'buffer_hit_pct'")" 1
}

@test "hits and reads of an index are counted" {
	index_matrix m.yaml
	run_local
	assert_indexes_counted
}
