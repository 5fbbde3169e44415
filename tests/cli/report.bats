#!/usr/bin/env bats
load ../helpers

# Two variants, two rounds: 100 tps against 110 and 111.
write_results() {
	mkdir results
	cat "$PROJECT/runner/store/schema.sql" - <<-'SQL' | sqlite3 results/results.sqlite
		INSERT INTO campaign (accelerator, seed, rounds, margin_pct, quick)
		VALUES ('emulated', 7, 2, 2, 0);
		INSERT INTO variants (campaign, name, preloads_hugetlb) VALUES (1, '4k', 0), (1, '2m', 0);
		INSERT INTO levels (variant, factor, level) SELECT id, 'pages', name FROM variants;
		INSERT INTO trials (campaign, variant_name, round, round_attempt, attempt, status, seconds)
		SELECT 1, column1, column2, 1, 1, 'ok', 20
		FROM (VALUES ('4k', 1), ('2m', 1), ('2m', 2), ('4k', 2));
		INSERT INTO boots (trial) SELECT id FROM trials;
		INSERT INTO starts (boot, page_size_kb, segment_bytes) SELECT id, 0, 0 FROM boots;
		INSERT INTO measurements (start, workload, scale, clients) SELECT id, 'read', 1, 1 FROM starts;
		INSERT INTO metrics (measurement, name, value)
		VALUES (1, 'tps', 100), (2, 'tps', 110), (3, 'tps', 111), (4, 'tps', 100);
	SQL
}

@test "report prints the answer, and that it was emulated" {
	write_results
	run labrun report results
	assert_status 0
	assert_output_has "2m is 10.5% faster than 4k"
	assert_output_has "timings do not carry over to hardware"
}

@test "report prints JSON against any baseline" {
	write_results
	run labrun report results --format json --baseline 2m
	assert_status 0
	assert_json '.schema == 1 and .seed == 7 and (.trials | length) == 4'
	assert_json '.comparisons[0] | .variant == "4k" and .n == 2 and .verdict == "slower"'
	assert_json '.trials[0].observed.page_size_kb == null'
}

@test "report exits with 1 after a failed trial, and still prints" {
	write_results
	sqlite3 results/results.sqlite "UPDATE trials SET status = 'failed', reason = 'no pool' WHERE id = 2"
	run labrun report results
	assert_status 1
	assert_output_has "no pool"
}

@test "report refuses an unknown baseline, and a folder without results" {
	write_results
	run labrun report results --baseline nonesuch
	assert_status 2
	assert_output_has "hint:"
	run labrun report .
	assert_status 2
	assert_output_has "no results in ."
}
