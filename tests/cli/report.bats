#!/usr/bin/env bats
# shellcheck disable=SC1003,SC2016 # the backticks and backslashes are test data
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
		INSERT INTO measurements (start, workload, scale, clients, threads, cpus, writes)
		SELECT id, 'read', 1, 1, 1, 2, 0 FROM starts;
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

set_tps_of_2m() {
	sqlite3 results/results.sqlite "UPDATE metrics SET value = iif(measurement = 2, $1, $2)
		WHERE measurement IN (2, 3)"
}

@test "--fail-if-slower passes only a whole campaign that rules a slowdown out" {
	write_results
	run labrun report results --fail-if-slower
	assert_status 0
	run labrun report results --fail-if-slower --baseline 2m
	assert_status 4
	assert_output_has "there is a slowdown"

	sqlite3 results/results.sqlite "UPDATE campaign SET rounds = 3"
	run labrun report results --fail-if-slower
	assert_status 1

	sqlite3 results/results.sqlite "UPDATE campaign SET rounds = 2"
	set_tps_of_2m 104 99
	run labrun report results --fail-if-slower
	assert_status 5
	assert_output_has "not ruled out"
}

@test "--metric knows which direction is better, and which metrics there are" {
	write_results
	sqlite3 results/results.sqlite "INSERT INTO metrics (measurement, name, value)
		SELECT measurement, 'latency_p99_ms', 1000 / value FROM metrics"
	run labrun report results --metric latency_p99_ms --format json
	assert_status 0
	assert_json '.factor_effects[0] | .effect_pct < 0 and .verdict == "faster"'
	assert_json '.variants[0].cells[0] | .mean == 10 and .mean_tps == 100'
	run labrun report results --metric tlb_misses_per_tx
	assert_output_has "is not available"
	run labrun report results --metric latency_p99
	assert_status 2
	assert_output_has "hint:"
	run labrun report results --metric checkpoints --fail-if-slower
	assert_status 2
}

HOSTILE='=1+1|<script>"a",*b*`c`[d](e)\'

write_hostile_results() {
	write_results
	sqlite3 results/results.sqlite <<-SQL
		UPDATE variants SET name = '$HOSTILE' WHERE name = '2m';
		UPDATE trials SET variant_name = '$HOSTILE' WHERE variant_name = '2m';
		UPDATE levels SET level = '$HOSTILE' WHERE level = '2m';
		UPDATE levels SET factor = '1. ' || '$HOSTILE';
		UPDATE campaign SET description = '$HOSTILE';
		UPDATE trials SET status = 'failed', reason = '$HOSTILE' || char(10) || '\`\`\`<script>'
		WHERE id = 2;
	SQL
}

@test "names stay text in rendered Markdown" {
	write_hostile_results
	labrun report results --format md >report.md || [ $? -eq 1 ]
	run cmark-gfm --unsafe --extension table report.md
	assert_output_has '<td align="left">=1+1|&lt;script&gt;&quot;a&quot;,*b*`c`[d](e)\</td>'
	for markup in '<script' '<em>' '<a ' '<ol>'; do
		assert_output_lacks "$markup"
	done
}

@test "CSV has a row for each measurement, and no formula" {
	write_hostile_results
	labrun report results --format csv >report.csv || [ $? -eq 1 ]
	run sqlite3 -json :memory: '.import --csv report.csv rows' 'SELECT * FROM rows'
	assert_json 'map(.tps) == ["100", "", "111", "100"] and .[1].status == "failed"'
	assert_equal "$(jq -r '.[2].variant' <<<"$output")" "'$HOSTILE"
}

@test "only reports come as Markdown, HTML or CSV" {
	run labrun doctor --format csv
	assert_status 2
	assert_output_has "give text or json"
}

@test "a variant that crashed gets no verdict, though every retry was good" {
	write_results
	sqlite3 results/results.sqlite "INSERT INTO trials
		(campaign, variant_name, round, round_attempt, attempt, status, cause)
		VALUES (1, '2m', 1, 1, 0, 'failed', 'server_crash')"
	run labrun report results --format json
	assert_status 0
	assert_json '.factor_effects[0] | .verdict == "inconclusive" and (.reason | test("2m crashed"))'
	assert_json '.variants[1].crashes == 1 and .trials[4].cause == "server_crash" and .best == []'
	run labrun report results --fail-if-slower
	assert_status 5
	assert_output_lacks "Every trial"
}

@test "a signal ends a report that is still being written" {
	write_results
	sqlite3 results/results.sqlite "UPDATE campaign SET description = hex(zeroblob(500000))"
	mkfifo pipe
	for signal in INT TERM; do
		# The reader takes one byte, so labrun has begun and then waits on a full pipe.
		labrun report results --format json >pipe 3>&- &
		job=$!
		exec {reader}<pipe
		head -c 1 <&"$reader" >/dev/null
		kill -s "$signal" "$job"
		status=0
		wait "$job" || status=$?
		exec {reader}<&-
		assert_equal "$status" $((128 + $(kill -l "$signal")))
	done
}
