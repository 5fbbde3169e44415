#!/usr/bin/env bats
# Workloads with a command of the user's, against a real server. The tests use --local.
# shellcheck disable=SC2154,SC2016 # bats's `run` sets stderr; inner shells expand

load ../local

# one_command COMMAND [LINE...]: writes m.yaml, whose workload reads "score N".
one_command() {
	printf '%s\n' 'rounds: 1' 'factors: {run: {a: {}}}' 'workloads:' '  w:' '    scale: 1' \
		"    metrics: {score: {pattern: 'score (\S+)', better: higher}}" \
		'    command: |' "      $1" >m.yaml
	[ $# -eq 1 ] || printf '    %s\n' "${@:2}" >>m.yaml
}

@test "a command's own metrics reach the store, every report, compare and the gate" {
	sed 's/$/\r/' >drive.sh <<-'END'
		#!/bin/sh
		psql -XAtc "SELECT 'wait ' || n * $factor * setting::int
			FROM marks, pg_settings WHERE name = 'work_mem'"
		echo "1,250 done" >&2
	END
	cat >m.yaml <<-'END'
		rounds: 2
		factors: {memory: {a: {postgres: {work_mem: 1MB}}, b: {postgres: {work_mem: 2MB}}}}
		workloads:
		  w:
		    scale: 3
		    variables: {factor: 2}
		    setup_command: psql -Xc "CREATE TABLE marks AS SELECT $LABRUN_SCALE AS n"
		    command: ./drive.sh
		    metrics:
		      wait: {pattern: '^wait (\d+)', better: lower, unit: <b>s}
		      done: {pattern: '(\S+) done', better: higher}
	END
	run_local
	assert_status 0
	assert_json '.metric == "wait" and .metrics.wait == {unit: "<b>s", better: "lower"}'
	assert_json '.factor_effects[0] | (.effect_pct | round) == 100 and .verdict == "slower"'
	assert_json '.trials[0].measurements[0] | .tps == null and .metrics.done == 1250'
	assert_equal "$(ask "SELECT DISTINCT value FROM figures WHERE metric = 'wait' ORDER BY 1")" \
		'6144.0 12288.0'
	assert_equal "$(ask "SELECT better FROM metric_kinds WHERE name IN ('tps', 'wait') ORDER BY id")" \
		'higher lower'

	rm drive.sh
	run --separate-stderr labrun --local --matrix out --dry-run
	assert_status 0

	rm out/matrix.yaml
	run labrun report out --fail-if-slower
	assert_status 4
	assert_output_has '100.0% higher in wait'
	run labrun report out --metric 'done' --format json
	assert_json '.factor_effects[0] | .metric == "done" and .effect_pct == 0'
	run labrun report out --format csv
	assert_output_has ',wait,done,'
	for format in md html; do
		run labrun report out --format $format
		assert_output_has 12288
		assert_output_lacks ' <b>s'
	done
	run --separate-stderr labrun compare a=out:a b=out:b --format json
	assert_json '.comparisons[0] | .metric == "wait" and .better == "lower"'
}

@test "a command that fails, or prints no figure, fails its trial and shows its output" {
	one_command 'echo score 5; echo out of luck >&2; exit 7'
	run_local
	assert_json '.good_trials == 0'
	assert_stderr_has 'failed with exit code 7'
	assert_stderr_has '| out of luck'

	one_command 'echo points 5'
	run_local
	assert_json '.good_trials == 0'
	assert_stderr_has 'the pattern of score matches nothing'
	assert_stderr_has '| points 5'
}

@test "a command leaves no process behind, and a flood of output keeps its end" {
	cat >leave.sh <<-END
		setsid sleep 600 & echo \$! >'$PWD/daemon'
		env -i sleep 600 & echo \$! >'$PWD/child'
	END
	one_command 'sh ./leave.sh; yes "$(seq -s . 100)" | head -c 30M; echo score 5'
	run_local
	assert_status 0
	assert_json '.trials[0].measurements[0].metrics.score == 5'
	assert_json 'any(.warnings[]; contains("used none of the server"))'
	run ! is_running "$(<daemon)"
	run ! is_running "$(<child)"
}

@test "a command is ended at its timeout" {
	one_command "echo \$\$ >'$PWD/pid'; exec sleep 600" 'timeout: 1s'
	run_local
	assert_stderr_has 'gave up on the command after 1'
	assert_equal "$(ask 'SELECT DISTINCT cause FROM trials')" timeout
	run ! is_running "$(<pid)"
}

@test "a missing program or bad syntax is refused by a dry run, and a bad setup before any trial" {
	one_command 'no-such-driver --fast'
	run_local --dry-run
	assert_status 2
	assert_stderr_has 'm.yaml:7: the target has no program no-such-driver'

	one_command 'echo "score 5'
	run_local --dry-run
	assert_status 2
	assert_stderr_has 'sh cannot read this command'

	one_command 'echo score 5' 'setup_command: psql -Xc "CREATE TABEL t ()"'
	run_local
	assert_status 2
	assert_stderr_has 'syntax error at or near "TABEL"'
	[ ! -e out ]
}

@test "the shipped matrix runs sysbench, which counts as software" {
	servers=(/usr/lib/postgresql/*/bin/postgres)
	cp "$PROJECT/lab/matrices/sysbench.yaml" m.yaml
	run_local --quick --rounds 1 --duration 1s --set "bindir=${servers[-1]%/*}" --only pg15
	assert_status 0
	assert_json '.trials[0].measurements[0].metrics | .qps > 10 * .tps and .buffer_hit_pct > 90'
	assert_equal "$(ask "SELECT value FROM software WHERE name LIKE '%/sysbench'")" \
		"$(sha256sum <"$(command -v sysbench)" | cut -d ' ' -f 1)"
}
