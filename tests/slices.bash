# For tests of slices, on any target.
# shellcheck disable=SC2154 # bats's `run` sets status

# logging_matrix SLICE: writes m.yaml, with two variants whose servers log each short statement.
logging_matrix() {
	echo 'SELECT pg_sleep(0.001);' >tick.sql
	cat >m.yaml <<-END
		rounds: 1
		slice: $1
		postgres: {log_statement: all}
		workloads: {w: {script: tick.sql, scale: 1, clients: 1, warmup: 0s, duration: 3s}}
		factors: {run: {a: {}, b: {}}}
	END
}

# Counts how often the work passed from one server to the other, by the clock that they share.
count_turns() {
	grep pg_sleep out/trials/*/server-1.log | sort --field-separator=: --key=2 | cut -d : -f 1 |
		uniq | wc -l
}

# With one client, the latencies add up to the run's 3 s, less the time to connect. Pauses would
# double that.
assert_no_pause_was_counted() {
	assert_equal "$(sqlite3 out/results.sqlite "
		SELECT count(*) FROM figures n JOIN figures l USING (trial) JOIN figures t USING (trial)
		WHERE n.metric = 'transactions' AND l.metric = 'latency_ms' AND t.metric = 'tps'
			AND n.value * l.value BETWEEN 1500 AND 3500 AND n.value / t.value BETWEEN 1.5 AND 3.5")" 2
	assert_equal "$(sqlite3 out/results.sqlite \
		"SELECT count(*) FROM checks WHERE subject = 'time without pauses' AND passed")" 2
}
