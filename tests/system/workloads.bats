#!/usr/bin/env bats
# Each key of a workload, seen from inside a real server. The tests use --local.
# shellcheck disable=SC2154,SC2016 # bats's `run` sets stderr; inner shells expand

load ../local

COUNT_HISTORY='before: psql -XAtc "SELECT count(*) FROM pgbench_history"'

# What one of the workload's commands printed, for each measurement in turn.
printed() {
	cat out/trials/*/commands-*/"$1.log" | xargs
}

@test "a mix runs by its weights, with variables and a setup, and is saved whole" {
	mkdir sql
	printf '\xef\xbb\xbf%s\r\n' "CREATE TABLE marks AS SELECT :scale * :step AS mark;" >sql/setup.sql
	echo 'INSERT INTO marks VALUES (:step);' >'sql/my mark.sql'
	one_workload 'scale: 2, transactions: 400, script: [select-only@3, sql/my mark.sql@1],
		setup: sql/setup.sql, variables: {step: 7},
		after: "psql -XAtc \"SELECT max(mark), min(mark), count(*) BETWEEN 40 AND 160 FROM marks\""'
	run_local
	assert_status 0
	assert_equal "$(printed after)" '14|7|t'

	run_local --set workloads.w.variables.step=5
	assert_equal "$(printed after)" '10|5|t'

	rm -r sql
	labrun --local --matrix out --out again >/dev/null
	local identity='SELECT experiment_sha256 FROM campaign'
	assert_equal "$(sqlite3 again/results.sqlite "$identity")" "$(ask "$identity")"
}

@test "a dump of either format is the whole data set" {
	one_workload 'scale: 1'
	labrun shell a --local --matrix m.yaml <<-'END'
		psql -qc 'CREATE TABLE things AS SELECT generate_series(1, 321) AS id'
		pg_dump --table=things --format=custom >things.dump
		pg_dump --table=things >things.sql
	END
	echo 'SELECT count(*) FROM things;' >read.sql
	for dump in things.dump things.sql; do
		one_workload "script: read.sql, setup: $dump,
			after: psql -XAtc 'SELECT count(*) FROM things' -c 'SELECT count(*) FROM pg_stat_user_tables'"
		run_local
		assert_status 0
		assert_equal "$(printed after)" '321 1'
	done
}

@test "a setup that fails is refused with its error, before any result" {
	printf '%s\n' 'SELECT 1;' 'CREATE TABEL t ();' >bad.sql
	one_workload 'scale: 1, setup: bad.sql'
	run_local
	assert_status 2
	assert_stderr_has ':2: ERROR:  syntax error at or near "TABEL"'
	[ ! -e out ]
}

@test "every measurement of a write workload starts from pristine data, unless reset is trial" {
	one_workload "scale: 1, script: tpcb-like, repeats: 3, $COUNT_HISTORY"
	run_local
	assert_status 0
	assert_equal "$(printed before)" '0 0 0'
	run_local --set workloads.w.reset=trial
	assert_equal "$(printed before)" '0 20 40'
	assert_equal "$(ask 'SELECT count(*) FROM starts')" 1
	run_local --set workloads.w.reset=trial --set reboot=measurement
	assert_equal "$(printed before)" '0 20 40'
	assert_equal "$(ask 'SELECT count(*) FROM starts')" 3
}

@test "prewarmed data is all in the buffers" {
	one_workload 'scale: 1, cache: prewarmed'
	run_local
	assert_status 0
	local hits="SELECT value = 100 FROM figures WHERE metric = 'buffer_hit_pct'"
	assert_equal "$(ask "$hits")" 1
	run_local --set workloads.w.cache=warm
	assert_equal "$(ask "$hits")" 0
}

@test "cold data comes from the disk, for each repeat" {
	case $(stat -f -c %T /var/tmp "${XDG_CACHE_HOME:-$HOME}") in
	*tmpfs* | *zfs*) skip "the data would be on a filesystem that keeps it in memory" ;;
	esac
	one_workload 'scale: 1, cache: cold, repeats: 2'
	run_local
	assert_status 0
	assert_equal "$(ask "SELECT observed FROM checks WHERE subject LIKE 'cold%'")" 'the disk the disk'
}

@test "rate and reconnect reach pgbench" {
	one_workload 'scale: 1, rate: 50, reconnect: true' 'postgres: {log_connections: on}'
	run_local
	assert_status 0
	grep -q '^rate limit schedule lag' out/trials/*/pgbench-1.log
	[ "$(grep -c 'authorized.*application_name=pgbench' out/trials/*/server-1.log)" -ge 20 ]
	assert_json '.metric == "latency_ms" and (.tested.workloads[0] | contains("limited to 50 tps"))'
}

@test "a size relative to the buffers is about that large" {
	local megabytes='SELECT round(sum(pg_total_relation_size(relid)) / 2^20) FROM pg_stat_user_tables'
	one_workload "size: 150%, before: psql -XAtc '$megabytes'" 'postgres: {shared_buffers: 20MB}'
	run_local
	assert_status 0
	assert_equal "$(printed before)" 30
}

@test "commands share a folder that is kept, and during is interrupted with time to finish" {
	cat >m.yaml <<-'END'
		rounds: 1
		factors: {run: {a: {}}}
		workloads:
		  w:
		    scale: 1
		    clients: 2
		    warmup: 0s
		    duration: 1s
		    before: |
		      printf 'a\0b' >binary
		      sleep 600 &
		      echo $! >stray
		    during: |
		      cat /proc/$LABRUN_SERVER_PID/comm
		      sh -c 'trap "sleep 0.5; echo flushed >last; exit 1" INT; while :; do sleep 0.1; done'
		      echo not reached
		    after: echo "$LABRUN_VARIANT $LABRUN_CLIENTS $(cat last)"
	END
	run_local
	assert_status 0
	assert_equal "$(printed during)" postgres
	assert_equal "$(printed after)" 'a 2 flushed'
	printf 'a\0b' | cmp - out/trials/*/commands-1/binary
	! is_running "$(cat out/trials/*/commands-1/stray)" || fail "a command left a process behind"
}

@test "a command that fails costs the trial, and keeps what it wrote" {
	for hook in before during after; do
		one_workload "scale: 1, rate: 20, $hook: 'echo kept >file; echo no luck >&2; false; true'"
		run_local
		assert_status 1
		assert_json ".trials[0].reason | contains(\"\`$hook\` of\") and (contains(\"no luck\") | not)"
		sqlite3 out/results.sqlite 'SELECT reason FROM trials' | grep -q 'no luck'
		assert_equal "$(cat out/trials/*/commands-1/file)" kept
	done
}

@test "a cluster that reaches outside its folder is refused" {
	local elsewhere
	elsewhere=$(mktemp -d /tmp/labrun-test.XXXXXX)
	chmod 777 "$elsewhere"
	one_workload 'scale: 1' "initdb: --waldir=$elsewhere/wal"
	run_local
	rm -r "$elsewhere"
	assert_status 2
	assert_stderr_has "pg_wal -> $elsewhere/wal"
}

@test "options that initdb refuses are bad input, reported at their place" {
	one_workload 'scale: 1' 'initdb: --no-such-option'
	run_local
	assert_status 2
	assert_stderr_has 'm.yaml:5: these options do not work'
}

@test "a setting that a command overrides fails the trial" {
	one_workload 'scale: 1, before: psql -Xc "ALTER ROLE postgres SET work_mem = 1000"' \
		'postgres: {work_mem: 8MB}'
	run_local
	assert_status 1
	assert_json '.trials[0].reason | test("did not last") and test("work_mem +8MB +overridden by ALTER ROLE")'
}

@test "a pgbench run that aborts gives no number" {
	echo "CREATE SEQUENCE IF NOT EXISTS runs; SELECT 1 / (nextval('runs') - 10);" >abort.sql
	one_workload 'scale: 1, script: abort.sql'
	run_local
	assert_status 1
	assert_json '.trials[0] | (.reason | contains("division by zero"))
		and all(.measurements[]; .tps == null)'
	grep -q '^tps = ' out/trials/*/pgbench-1.log
}
