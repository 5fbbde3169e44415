#!/usr/bin/env bats
# No campaign measures old data, or mixes trials of different software, through --local.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; inner shells expand

load ../local
load ../outline

SHOW_SUM="after: \"psql -Atc 'SELECT sum(a) FROM t'\""

teardown() {
	end_campaign
	[ -z "${installation-}" ] || rm -rf "$installation"
}

# A copy of this machine's PostgreSQL that a test may alter. Sets $bindir and $modules.
copy_installation() {
	local home
	home=$(printf '%s\n' /usr/lib/postgresql/* | sort -V | tail -n 1)
	# `env` takes a path with = in it for a variable.
	installation=$(mktemp -d --suffix==pg)
	chmod 755 "$installation"
	bindir=$installation$home/bin modules=$installation$home/lib
	cp -RL --parents "$home"/bin "$home"/lib/*.so "${home/lib/share}" "$installation"
}

printed_in() {
	cat "$1"/trials/*/commands-1/after.log | xargs
}

@test "a setup's files are tracked, are kept for a rerun, and stay as private as they were" {
	umask 022
	mkdir -p "it's/parts"
	printf '%s\n' 'CREATE TABLE t (a int);' '\copy t from rows.csv' '\i parts/more.sql' >"it's/setup.sql"
	echo '\ir last.sql' >"it's/parts/more.sql"
	echo "COPY t FROM '$PWD/server.csv';" >"it's/parts/last.sql"
	echo 1 >"it's/rows.csv"
	echo 10 >server.csv
	one_workload "scale: 1, setup: \"it's/setup.sql\", $SHOW_SUM"
	run_local --if-busy share
	assert_status 0
	assert_equal "$(printed_in out)" 11
	assert_equal "$(stat --format=%a out/report.html)" 644

	echo 20 >server.csv
	chmod 600 server.csv
	run_local --if-busy share
	assert_status 0
	assert_equal "$(printed_in out)" 21
	assert_equal "$(find out -type f -perm /077)" ''

	rm -r "it's" server.csv
	run --separate-stderr labrun --local --if-busy share --matrix out --out again
	assert_status 0
	assert_equal "$(printed_in again)" 21
	assert_output_lacks 'This is a rerun'
	[[ $stderr != *loading* ]] || fail 'the same data was loaded again'
	assert_equal "$(find again -type f -perm /077)" ''
}

@test "data from a program serves one campaign, also once that is resumed" {
	printf '%s\n' 'CREATE TABLE t (a int);' "\\copy t from program 'cat $PWD/rows'" >setup.sql
	echo 1 >rows
	# The first trial of all has labrun interrupted.
	one_workload "scale: 1, setup: setup.sql, $SHOW_SUM,
		before: 'test -e $PWD/began || { touch $PWD/began; exec sleep 600; }'"
	start_campaign --local --if-busy share --matrix m.yaml --out first
	await 120 test -e began
	kill "$campaign"
	await_campaign

	echo 2 >rows
	run_local --if-busy share
	assert_equal "$(printed_in out)" 2
	run --separate-stderr labrun resume first --if-busy share
	assert_status 0
	assert_equal "$(printed_in first)" 1
}

@test "replaced software stops a campaign, is refused by resume, and is named by a rerun" {
	copy_installation
	cp "$modules/pg_prewarm.so" original.so
	echo "test -e $PWD/done || echo >>$modules/pg_prewarm.so; touch $PWD/done" >hook.sh
	one_workload "scale: 1, after: 'sh $PWD/hook.sh'" "bindir: $bindir"
	run_local --if-busy share
	assert_status 3
	assert_stderr_has 'pg_prewarm.so has changed'
	assert_equal "$(ask 'SELECT status FROM trials')" interrupted

	run --separate-stderr labrun resume out --if-busy share
	assert_status 2
	assert_stderr_has 'pg_prewarm.so has changed'
	cp original.so "$modules/pg_prewarm.so"
	run --separate-stderr labrun resume out --if-busy share
	assert_status 0

	echo >>"$bindir/pgbench"
	echo >>hook.sh
	run --separate-stderr labrun --local --if-busy share --matrix out --out again --format json
	assert_status 0
	assert_json '.warnings | any(test("rerun of out.*: pgbench and /.*/hook.sh have changed"))'
}

@test "a rerun builds the recorded commit, and says so where it is told to take another" {
	commit_version pg one
	one_workload 'scale: 1, after: version' 'build: {git: ./pg, ref: main}'
	run_local --if-busy share
	assert_status 0
	commit_version pg two

	run --separate-stderr labrun --local --if-busy share --matrix out --out same
	assert_equal "$(versions_in same)" one
	assert_output_lacks 'This is a rerun'
	run --separate-stderr labrun --local --if-busy share --matrix out --set build.ref=main --out newer
	assert_equal "$(versions_in newer)" two
	assert_stderr_has "the commit is $(git -C pg rev-parse --short=12 HEAD), not"
}

@test "a setting that acts as data is analysed gets data of its own" {
	one_workload "scale: 1, after: \"psql -Atc 'SELECT max(array_length(histogram_bounds, 1))
		FROM pg_stats WHERE tablename = \$\$pgbench_accounts\$\$'\"" \
		'postgres: {default_statistics_target: 7}'
	run_local --if-busy share
	assert_status 0
	assert_equal "$(printed_in out)" 8
}
