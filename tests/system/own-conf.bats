#!/usr/bin/env bats
# A question without a matrix, on the user's own postgresql.conf, with real servers.

load ../local

SHORT=(--rounds 2 --set 'workloads.w={scale: 1, clients: 1, warmup: 0s, transactions: 5}')

@test "a sweep on a postgresql.conf proves its settings, hides its secrets, and runs again without it" {
	mkdir -p etc/conf.d
	cat >etc/postgresql.conf <<-'END'
		data_directory = '/srv/elsewhere'
		synchronous_standby_names = '*'
		primary_conninfo = 'password=hunter2'
		archive_mode = on
		archive_command = 'upload --key hunter2 %p'
		lc_messages = 'xx_XX.UTF-8'
		tcp_keepalives_idle = 60
		pg_stat_statements.max = 500
		app.jwt_secret = 'hunter2'
		datestyle = 'iso, dmy'
		work_mem = 1MB
		include_dir 'conf.d'
	END
	echo 'seq_page_cost = 1.5' >etc/conf.d/disk.conf
	echo "geqo = 'off'" >etc/postgresql.auto.conf
	# The variant with 4MB waits ten times as long, on any machine.
	echo "SELECT pg_sleep(CASE current_setting('work_mem') WHEN '4MB' THEN 0.1 ELSE 0.01 END);" >wait.sql

	run --separate-stderr labrun --local --vary work_mem=4MB,8M --script wait.sql "${SHORT[@]}" \
		--set postgres_conf=etc/postgresql.conf --out out --format json
	assert_status 0
	proven='[.trials[] | select(.variant == "8M").checks | map({(.subject): .observed}) | add
		| [.work_mem, .seq_page_cost, .geqo, .datestyle]] | unique == [["8MB", "1.5", "off", "ISO, DMY"]]'
	assert_json "$proven"
	assert_json '.conditions["dropped from etc/postgresql.conf"] | contains("archive_mode, archive_command")'
	assert_json '.rankings[0].places | map(.variant) == ["8M", "4MB"]'
	for format in text md html csv json; do
		run labrun report out --format $format
		assert_output_lacks hunter2
	done

	rm -r etc wait.sql
	run --separate-stderr labrun extend out --rounds 2 --format json
	assert_status 0
	assert_json ".rounds == 4 and ($proven)"
	run --separate-stderr labrun --local --matrix out --dry-run --format json
	assert_json '.matrix == "vary-work_mem" and .details[1].postgres.seq_page_cost == "1.5"'
}

@test "a setting of another version is refused with its file and line" {
	echo "include 'old.conf'" >postgresql.conf
	printf '%s\n' '# kept for years' 'checkpoint_segments = 32' >old.conf
	run labrun --local --vary geqo=on,off --set postgres_conf=postgresql.conf --dry-run
	assert_status 2
	assert_output_has 'old.conf:2: '
	assert_output_has 'lacks this setting: checkpoint_segments'
}
