#!/usr/bin/env bats
# The keys `query` and `server` as far as a dry run goes, and what makes two answers the same.
# shellcheck disable=SC2154 # bats's `run` sets stderr

load ../helpers

# dry_run KEYS [OPTION...]
dry_run() {
	printf '%s\n' 'factors: {f: {a: {}, b: {postgres: {work_mem: 8MB}}}}' "workloads: {w: {$1}}" >m.yaml
	run labrun --matrix m.yaml --dry-run "${@:2}"
}

# summary_of TEXT: what labrun makes of these rows, with printf's escapes.
summary_of() {
	printf '%b' "$1" >query.rows
	printf '%s\n' 'Time: 1.250 ms' labrun-plan-begins 'Time: 70.000 ms' labrun-plan-ends \
		'Time: 2000.500 ms (00:02.001)' >query.out
	sh "$PROJECT/runner/workload/query-answer.sh" .
}

@test "mistakes in a query or a server workload are found by a dry run" {
	echo '-- nothing' >empty.sql
	printf '%s\n' 'COPY t FROM stdin;' "it's" '\.' "SET work_mem = '1MB';" >sets.sql
	while IFS='|' read -r keys cause; do
		dry_run "$keys"
		assert_status 2
		assert_output_has "$cause"
	done <<-'END'
		query: VACUUM, script: tpcb-like|has both script and query
		query: VACUUM, clients: 4|clients is a key of a workload with `script`, but this one has `query`
		prepare: VACUUM|prepare is a key of a workload with `query`
		query: ./missing.sql|missing.sql does not exist
		query: my report.sql|my report.sql does not exist
		query: ./empty.sql|there is no statement to time
		query: "COPY t FROM 'gone.csv'"|m.yaml:2: there is no file "gone.csv"
		query: ./sets.sql|sets.sql:4: this script overrides work_mem
		query: VACUUM, prepare: SET work_mem TO 64|m.yaml:2: this script overrides work_mem
		query: VACUUM, metric: tps|cannot be judged by tps, which a `query` does not have
		server: start, metric: cpu_us_per_tx|cannot be judged by cpu_us_per_tx
		metric: time_ms|cannot be judged by time_ms, which a `script` does not have
		server: stop|is not one of the choices
		server: start, writes: {transactions: 5}|replays no writes
		server: recovery, writes: {script: select-only}|leaves no WAL to replay
		server: recovery, writes: {duration: 5s}|unknown key "duration" in writes
		server: recovery, reset: trial|needs a fresh copy
	END
}

@test "a dry run describes a timed workload without pgbench's keys, and leaves slices off" {
	dry_run 'query: "SELECT 1", prepare: CHECKPOINT' --rounds auto --duration 5s
	assert_status 0
	assert_output_has 'SQL in place'
	assert_output_has 'Slices are off, because the workload w has'
	assert_output_lacks clients

	dry_run 'server: recovery' --format json
	assert_json '.workloads[0] | .kind == "server" and .metric == "time_ms" and .clients == [] and
		.conditions.writes == "10000 transactions of tpcb-like"'
}

@test "an answer ignores the order of rows, the last digits of floats and how rows were counted" {
	assert_equal "$(summary_of '' | grep -E '^(milliseconds|statements)' | xargs)" \
		'milliseconds 2001.750 statements 2'
	while IFS='|' read -r relation one other; do
		test "$(summary_of "$one")" "$relation" "$(summary_of "$other")" || fail "$one $relation $other"
	done <<-'END'
		=|a\t1\nb\t2\n|b\t2\na\t1\n
		=|0.30000000000000004\n|0.3\n
		=|12345678.949999999\n|12345678.950000001\n
		=|SET\nTRUNCATE TABLE\nCOPY 5\n|INSERT 0 2\nINSERT 0 3\n
		!=|COPY 5\n|COPY 4\n
		!=|a\na\n|a\n
		!=|1234567890123.45\n|1234567890123.46\n
		!=|1.0000001\n|1.0000002\n
		!=|12345678901234567\n|12345678901234568\n
	END
}

@test "the shipped matrices that time an operation are sound" {
	for matrix in io-method index-vacuum recovery; do
		run --separate-stderr labrun --matrix "$PROJECT/lab/matrices/$matrix.yaml" --quick --dry-run --format json
		assert_status 0
		assert_json '.workloads[0].metric == "time_ms" and (.variants | length == 2)'
	done
}
