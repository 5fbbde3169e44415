#!/usr/bin/env bats
# Workloads that time one operation, `query` and `server`, on real servers through --local.
# shellcheck disable=SC2154,SC2016 # bats's `run` sets stderr; inner shells expand

load ../local

# timed_matrix FACTOR [LINE...]: writes m.yaml, with the workloads from standard input.
timed_matrix() {
	printf '%s\n' "factors: {f: {$1}}" "${@:2}" 'workloads:' >m.yaml
	sed 's/^/  /' >>m.yaml
}

@test "a query runs once, after its preparation, and reads files and rows as psql does" {
	mkdir sql
	echo 'CREATE TABLE t (n int, s text); CREATE SEQUENCE runs;' >sql/schema.sql
	printf '1,a\n2,b\n' >sql/rows.csv
	printf '\xef\xbb\xbf' >sql/load.sql
	printf '%s\r\n' "SELECT nextval('runs'); -- it's counted" 'COPY t FROM stdin;' \
		$'3\tit\'s; SELECT' '\.' "\\copy t from 'rows.csv' csv" "COPY t FROM 'rows.csv' (FORMAT csv);" \
		"INSERT INTO t VALUES (:extra, current_setting('work_mem'))" >>sql/load.sql
	timed_matrix 'a: {}' 'rounds: 1' <<-'END'
		load: {query: sql/load.sql, setup: sql/schema.sql, variables: {extra: 9}, repeats: 2,
		  prepare: "SET work_mem = '7MB';\n\\copy t from 'sql/rows.csv' csv",
		  after: "psql -XAtc 'SELECT count(*), max(s) FILTER (WHERE n = 9), nextval($$runs$$) FROM t'"}
	END
	run_local
	assert_status 0
	assert_equal "$(cat out/trials/*/commands-*/after.log | xargs)" '8|7MB|2 8|7MB|2'
	assert_json '.metric == "time_ms" and (.trials[0].measurements | length == 2 and all(
		.tps == null and .clients == null and .answer_rows == 7 and .metrics.time_ms > 0 and
		.metrics.wal_bytes > 0 and .metrics.rows_written == 6))'
	grep -q '^Insert on t' out/trials/*/query-1.log

	run labrun report out
	assert_output_lacks pgbench
	assert_output_lacks client
	rm -r sql
	labrun --local --matrix out --out again >/dev/null
	local identity='SELECT experiment_sha256 FROM campaign'
	assert_equal "$(sqlite3 again/results.sqlite "$identity")" "$(ask "$identity")"
}

@test "other plans are named, and other answers get no verdict" {
	timed_matrix 'a: {}, b: {postgres: {enable_indexscan: off, enable_bitmapscan: off}}' 'rounds: 2' <<-'END'
		same: {scale: 1, query: "SELECT aid FROM pgbench_accounts WHERE aid < 9 AND abalance = 0"}
		other: {scale: 1, query: SHOW enable_indexscan}
	END
	run_local
	assert_status 0
	assert_json '.factor_effects | map({(.workload): .}) | add |
		.same.reason == null and .other.verdict == "inconclusive" and
		(.other.reason | test("gave different answers"))'
	assert_json '[.warnings[] | select(test("^The plans differ on same"))] | length == 1'

	run --separate-stderr labrun compare old=out:a new=out:b --format json
	assert_json '.comparisons | map({(.workload): .fault}) | add ==
		{same: null, other: "new and old gave different answers"}'
	assert_output_lacks '0 clients'

	run labrun report out --metric tps
	assert_output_has 'not available'
	assert_output_lacks 'no good trial'
}

@test "a statement that fails gives no number, and its line is named" {
	printf '%s\n' 'SELECT 1' 'AS one;' 'SELECT missing;' >bad.sql
	timed_matrix 'a: {}' 'rounds: 2' <<<'w: {scale: 1, query: ./bad.sql}'
	run_local
	assert_status 1
	assert_stderr_has 'bad.sql:3: ERROR:  column "missing" does not exist'
	assert_equal "$(ask 'SELECT round FROM trials WHERE will_repeat')" 1
	assert_equal "$(ask 'SELECT count(*) FROM figures')" 0
}

@test "a start is timed, and every variant replays the same WAL after a crash" {
	timed_matrix 'a: {}, b: {postgres: {shared_buffers: 1MB, log_min_messages: warning}}' 'rounds: 1' <<-'END'
		boot: {server: start, scale: 1}
		replay: {server: recovery, scale: 1, writes: {transactions: 300},
		  after: "psql -XAtc 'SELECT count(*) FROM pgbench_history'"}
	END
	run_local
	assert_status 0
	assert_equal "$(cat out/trials/*/commands-*/after.log | xargs)" '300 300'
	assert_json '[.trials[].measurements[]] | length == 4 and all(.metrics.time_ms > 0)'
	assert_json '[.trials[].measurements[1].metrics.wal_replayed_bytes] | .[0] > 100000 and .[0] == .[1]'
	assert_json '[.trials[0].checks[] | select(.subject == "crash recovery ran").observed] == ["no", "yes"]'
}
