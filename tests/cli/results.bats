#!/usr/bin/env bats
# Results folders of every version, and those that something has happened to.
# shellcheck disable=SC2154 # bats's `run` sets stderr

load ../helpers

DATABASE=results/results.sqlite

# unpack [FIXTURE]: as the folder results.
unpack() {
	rm -rf results
	cp -r "${1-$PROJECT/tests/fixtures/results-2}" results
	sqlite3 -bail -cmd 'PRAGMA synchronous = OFF' $DATABASE <results/results.sql
}

fingerprint() {
	find results -type f -exec sha256sum {} + | sort
}

# logged_tps VARIANT: what pgbench itself printed, round by round, as JSON.
logged_tps() {
	awk '$1 == "tps" { print $3 }' results/trials/*-"$1"/pgbench-1.log | jq --slurp --compact-output
}

assert_refused_untouched() {
	local before command
	before=$(fingerprint)
	for command in 'report results' 'compare a=results b=results' 'resume results'; do
		# shellcheck disable=SC2086 # several words
		run --separate-stderr labrun $command
		assert_status 2
		assert_stderr_has "$DATABASE $1"
		assert_stderr_has hint:
		assert_equal "$(fingerprint)" "$before"
	done
}

# Leaves changed pages in the database, and the journal that undoes them.
kill_a_writer() {
	run sqlite3 $DATABASE <<-'SQL'
		PRAGMA cache_size = 1;
		BEGIN;
		UPDATE metrics SET value = 1;
		INSERT INTO warnings (campaign, message) VALUES (1, hex(zeroblob(500000)));
		.system kill -KILL $PPID
	SQL
	assert_status 137
	[ -s $DATABASE-journal ]
}

# Root obeys permissions too, without this capability.
obeying_permissions() {
	[ "$(id -u)" -ne 0 ] || set -- setpriv --bounding-set=-dac_override --inh-caps=-dac_override "$@"
	"$@"
}

@test "a folder of each version opens in every format, with the figures that pgbench printed" {
	local fixture before mmap sysv effect format
	for fixture in "$PROJECT"/tests/fixtures/results-*; do
		unpack "$fixture"
		before=$(fingerprint) mmap=$(logged_tps mmap) sysv=$(logged_tps sysv)
		effect=$(jq -n "[$sysv, $mmap] | transpose | map(.[0] / .[1] | log) | 100 * (add / 2 | exp) - 100")

		run --separate-stderr labrun report results --format json
		assert_status 0
		assert_json ".trials | group_by(.variant) | map(map(.measurements[0].tps)) == [$mmap, $sysv]"
		assert_json ".factor_effects[0].effect_pct - $effect | fabs < 1e-6"
		assert_json 'all(.trials[]; .observed.shm_type == .variant and any(.checks[]; .passed))'
		assert_json 'all(.trials[].measurements[]; .metrics.latency_p99_ms > 0)'

		for format in text md html; do
			run --separate-stderr labrun report results --format $format
			assert_status 0
			assert_output_has "$(LC_ALL=C printf '%.1f%%' "${effect#-}")"
		done
		labrun report results --format csv >report.csv
		run sqlite3 -json :memory: '.import --csv report.csv rows' 'SELECT * FROM rows'
		assert_json "group_by(.variant) | map(map(.tps | tonumber | round)) ==
			([$mmap, $sysv] | map(map(round)))"
		assert_equal "$(fingerprint)" "$before"

		run labrun resume results
		assert_status 0
		assert_output_has '0 of 4 trials to go'
	done
}

@test "a newer database is refused, untouched" {
	unpack
	sqlite3 $DATABASE 'PRAGMA user_version = 99'
	assert_refused_untouched 'is from a newer labrun'
	kill_a_writer
	assert_refused_untouched 'is from a newer labrun'
}

@test "another program's database is refused, untouched" {
	unpack
	for mode in delete wal; do
		rm $DATABASE
		sqlite3 $DATABASE "PRAGMA journal_mode = $mode; CREATE TABLE trials (x); PRAGMA user_version = 1"
		assert_refused_untouched "is not a database of labrun's results"
	done
}

@test "a truncated, empty or overwritten database is refused, untouched" {
	unpack
	for size in -1 40K 0; do
		truncate --size=$size $DATABASE
		assert_refused_untouched 'is damaged'
	done
	unpack
	yes | dd of=$DATABASE bs=4K seek=12 count=1 iflag=fullblock conv=notrunc status=none
	assert_refused_untouched 'is damaged'
}

@test "after kill -9 in mid-transaction, report shows what was committed, even if it may not write" {
	unpack
	labrun report results --format json >expected
	kill_a_writer
	before=$(fingerprint)
	labrun report results --format json | cmp - expected

	mkdir temporary
	chmod -R a-w results
	TMPDIR=$PWD/temporary run obeying_permissions labrun report results --format json
	chmod -R u+w results
	assert_equal "$output" "$(<expected)"
	assert_equal "$(fingerprint)" "$before"
	assert_equal "$(ls -A temporary)" ''
}

@test "one changed byte inside a stored figure is refused, untouched" {
	unpack "$PROJECT/tests/fixtures/results-3"
	python3 - $DATABASE <<-'PYTHON'
		import sqlite3, struct, sys
		tps, = sqlite3.connect(sys.argv[1]).execute("SELECT value FROM metrics WHERE name = 'tps'").fetchone()
		with open(sys.argv[1], "r+b") as file:
		    file.seek(file.read().index(struct.pack(">d", tps)) + 2)
		    file.write(bytes([struct.pack(">d", tps)[2] ^ 1]))
	PYTHON
	assert_refused_untouched 'is damaged: the table metrics has changed'
}

@test "results of schema 2 gain checksums when they are resumed" {
	unpack "$PROJECT/tests/fixtures/results-2"
	labrun resume results
	sqlite3 $DATABASE 'UPDATE metrics SET value = value + 1'
	assert_refused_untouched 'is damaged'
}

@test "results of schema 2 show no password, and tell a crash from another failure" {
	unpack "$PROJECT/tests/fixtures/results-2"
	sqlite3 $DATABASE "
		UPDATE checks SET subject = 'primary_conninfo', expected = 'password=swordfish' WHERE id = 1;
		UPDATE trials SET status = 'failed', reason = CASE id
			WHEN 1 THEN 'while measuring: PostgreSQL crashed'
			WHEN 2 THEN 'while warming up: the kernel panicked'
			WHEN 3 THEN 'gave up on pgbench after 2 min'
			ELSE 'pgbench did not complete' END"
	run --separate-stderr labrun report results --format json
	assert_output_has 'password=(hidden)'
	assert_output_lacks swordfish
	run labrun resume results
	assert_equal "$(sqlite3 $DATABASE 'SELECT cause FROM trials' | xargs)" \
		'server_crash target_lost timeout other'
}

@test "results of labrun 0.2.0 give every value that its own JSON gave" {
	unpack "$PROJECT/tests/fixtures/released-0.2.0"
	labrun report results --format json >today.json
	# Keys may be added, and the sentences of `answer` and `warnings` may be reworded.
	run jq --compact-output --slurpfile today today.json '
		del(.answer, .warnings) | . as $released | [paths(type | IN("array", "object") | not)]
		| {compared: length, changed: map(select(. as $path | $released | getpath($path) as $old
			| $today[0] | getpath($path) as $new
			| if $old | type == "number" then $new == null or ($new - $old | fabs) > 1e-9 * ($old | fabs)
			  else $new != $old end))}' results/report.json
	assert_json '.changed == [] and .compared > 2000'
}
