#!/usr/bin/env bats
# Scripts, commands and servers that print a lot, or words like pgbench's own.
# shellcheck disable=SC2154 # bats's `run` sets status

load ../local

# assert_smaller FILE MEGABYTES
assert_smaller() {
	(($(stat -c %s "$1") < $2 * 1024 * 1024)) || fail "$1 is too large"
}

@test "what a script prints neither fails a run nor becomes its result" {
	cat >s.sql <<-'SQL'
		DO $$ BEGIN RAISE NOTICE E'order aborted\nclient 0 aborted in command 0\npgbench: error: Run was aborted, it says'; END $$;
		\shell echo "tps = 0.5 (without initial connection time)"
	SQL
	one_workload 'script: ./s.sql'
	run_local --if-busy share
	assert_status 0
	assert_equal "$(ask "SELECT value > 1 FROM metrics WHERE name = 'tps'")" 1
}

@test "endless output is abridged, and a complaint in the midst of it is kept" {
	echo 'CREATE SEQUENCE calls' >setup.sql
	# 400 calls of 50 kB each, to pgbench and to the server's log. The 200th aborts its client.
	cat >s.sql <<-'SQL'
		DO $$ BEGIN RAISE WARNING '%', repeat('x', 50000); PERFORM 1 / (nextval('calls') - 200); END $$;
	SQL
	one_workload 'script: ./s.sql, setup: ./setup.sql, clients: 2, transactions: 300,
  before: "yes | head -c 30000000; echo last"'
	run_local --if-busy share
	assert_status 1
	assert_output_has 'division by zero'
	trial=$(compgen -G 'out/trials/*' | head -n 1)
	grep -q '^pgbench: error: client . script 0 aborted' "$trial/pgbench-1.log"
	grep -q '^tps = ' "$trial/pgbench-1.log"
	assert_smaller "$trial/pgbench-1.log" 4
	assert_smaller "$trial/server-1.log" 4
	assert_smaller "$trial/commands-1/before.log" 17
	assert_equal "$(tail -n 1 "$trial/commands-1/before.log")" last
}
