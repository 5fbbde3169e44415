#!/usr/bin/env bats
# What a report of a real campaign tells others, and what it keeps from them.

load ../local

@test "every format says what was tested, and none has a password or a row" {
	cat >people.sql <<-'END'
		CREATE ROLE app PASSWORD 'PRIVATE_role';
		CREATE TABLE people AS SELECT 'PRIVATE_row' AS name;
	END
	# With little memory it fails, and the server's error quotes the row.
	cat >look.sql <<-'END'
		SELECT CASE current_setting('work_mem') WHEN '1MB' THEN name::int END, 'PRIVATE_script'
		FROM people;
	END
	cat >m.yaml <<-'END'
		rounds: 1
		postgres: {primary_conninfo: password=PRIVATE_standby, archive_command: send PRIVATE_archive}
		workloads:
		  look: {script: ./look.sql, setup: ./people.sql, scale: 1, clients: 1, transactions: 5,
		    warmup: 0s, protocol: extended, variables: {who: PRIVATE_variable}, before: echo PRIVATE_hook}
		factors:
		  memory: {much: {postgres: {work_mem: 8MB}}, little: {postgres: {work_mem: 1MB}}}
	END
	run labrun --local --if-busy share --matrix m.yaml --out out
	assert_status 1
	assert_output_has PRIVATE_row
	run -1 grep PRIVATE out/report.html out/warnings.txt
	for format in csv json html md text; do
		run -1 labrun report out --format $format
		assert_output_lacks PRIVATE
		[ $format != csv ] || continue
		output=$(tr -s ' \n' ' ' <<<"$output")
		assert_output_has 'look: look.sql ('
		assert_output_has 'extended protocol'
		assert_output_has 'where memory is little: work_mem=1MB'
		assert_output_has 'filesystem: '
		assert_output_has 'invalid input syntax for type integer'
	done
}
