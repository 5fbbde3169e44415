#!/usr/bin/env bats
# Workload keys in a level, and a list of rates, against real servers. The tests use --local.
# shellcheck disable=SC2154,SC2016 # bats's `run` sets stderr; inner shells expand

load ../local

@test "sliced variants each run their own workload on their own data, and are saved whole" {
	mkdir -p study/sql
	echo '\ir more.sql' >study/sql/index.sql
	echo 'CREATE INDEX by_branch ON pgbench_accounts (bid);' >study/sql/more.sql
	echo 'SELECT count(*) FROM pgbench_branches WHERE bid = :branch;' >study/sql/look.sql
	cat >study/m.yaml <<-'END'
		rounds: 1
		slice: 50ms
		workloads:
		  w:
		    scale: 1
		    clients: [1, 2]
		    warmup: 0s
		    duration: 1s
		    after: psql -XAtc "SELECT count(*) FROM pg_class WHERE relname = 'by_branch'"
		factors:
		  way:
		    plain: {}
		    own:
		      workloads:
		        w: {setup: sql/index.sql, script: sql/look.sql, variables: {branch: 1}, protocol: prepared}
	END
	run --separate-stderr labrun --local --matrix study/m.yaml --out out --format json
	assert_status 0
	assert_json '.slice_ms == 50 and .good_trials == 2 and (.comparisons | length) == 2'
	assert_json '[.variants[].settings["workloads.w.protocol"]] == ["simple", "prepared"]'
	assert_json '.variants[1].settings["workloads.w.setup"] | startswith("index.sql")'
	assert_equal "$(cat out/trials/*-plain/commands-*/after.log | xargs)" '0 0'
	assert_equal "$(cat out/trials/*-own/commands-*/after.log | xargs)" '1 1'
	grep -q 'query mode: simple' out/trials/*-plain/pgbench-2.log
	grep -q 'query mode: prepared' out/trials/*-own/pgbench-2.log

	rm -r study
	run labrun resume out
	assert_status 0
	echo 'SELECT 1;' >out/inputs/look.sql
	run labrun extend out --rounds 1
	assert_status 2
	[[ $output == *'its matrix or its inputs have changed'* ]]
}

@test "a list of rates gives a curve, with a rate that no server can hold marked" {
	cat >m.yaml <<-'END'
		rounds: 1
		workloads:
		  w: {scale: 1, clients: 1, warmup: 0s, duration: 1s, rate: [100, 10000000]}
		factors:
		  protocol: {simple: {}, prepared: {workloads: {w: {protocol: prepared}}}}
	END
	run_local
	assert_status 0
	assert_json '[.curves[] | .points[1].held_rate] == [false, false]'
	assert_json '[.trials[0].measurements[].rate] == [100, 10000000]'
	assert_json '.factor_effects[1] | .rate == 10000000 and (.reason | contains("could not hold"))'
	grep -q -e '--rate=100 ' out/trials/*-prepared/pgbench-1.log
	grep -q 'saturated: could not hold the rate' out/report.html
}
