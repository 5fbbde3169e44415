#!/usr/bin/env bats
# labrun compare: verdicts, exit codes, columns of numbers and results folders.

load ../helpers

setup() {
	isolate
	printf '%s\n' 1000 1004 996 1002 998 >base
}

# results FOLDER TPS: 4k and 2m, in three rounds of two repeats. The last trial of 2m failed.
results() {
	mkdir "$1"
	cat "$PROJECT/runner/store/schema.sql" - <<-SQL | sqlite3 "$1/results.sqlite"
		INSERT INTO campaign (accelerator, seed, rounds, margin_pct, quick)
		VALUES ('emulated', 7, 3, 2, 0);
		INSERT INTO variants (campaign, name, preloads_hugetlb) VALUES (1, '4k', 0), (1, '2m', 0);
		INSERT INTO levels (variant, factor, level) SELECT id, 'pages', name FROM variants;
		INSERT INTO trials (campaign, variant_name, round, round_attempt, attempt, status, seconds)
		SELECT 1, name, column1, 1, 1, 'ok', 20 FROM variants, (VALUES (1), (2), (3))
		ORDER BY variants.id, column1;
		UPDATE trials SET status = 'failed', reason = 'no huge pages' WHERE id = 6;
		INSERT INTO boots (trial) SELECT id FROM trials ORDER BY id;
		INSERT INTO starts (boot, page_size_kb, segment_bytes) SELECT id, 0, 0 FROM boots ORDER BY id;
		INSERT INTO measurements (start, workload, scale, clients, threads, cpus, writes)
		SELECT id, 'read', 1, 1, 1, 2, 0 FROM starts, (VALUES (1), (2)) ORDER BY id;
		INSERT INTO metrics (measurement, name, value) SELECT id, 'tps', $2 + id FROM measurements;
	SQL
}

@test "compare gives each verdict, against the first name" {
	printf '%s\n' 1100 1104 1096 >up
	printf '%s\n' 900 904 896 >down
	printf '%s\n' 1001 1003 997 >same
	printf '%s\n' 900 1150 1010 >noisy
	run labrun compare base=base up=up down=down same=same noisy=noisy --format json
	assert_status 0
	assert_json '[.comparisons[].verdict] == ["faster", "slower", "equivalent", "inconclusive"]'
	assert_json '.comparisons[0] | .baseline == "base" and .n == 3 and .p_adjusted > .p'
	assert_json '.comparisons[3].rounds_needed > 3 and .groups[0].mean == 1000 and .schema == 1'

	run labrun compare base=base up=up noisy=noisy
	assert_output_has "up is faster than base: +10.00% ("
	assert_output_has "up, noisy: Very small groups"
	assert_equal "$(awk 'length > 80' <<<"$output")" ""
}

@test "one run on a side gives no verdict" {
	run labrun compare a=base b=- <<<2000
	assert_status 0
	assert_output_has "b against a is inconclusive: +100.00%, but a single run"
}

@test "--fail-if-slower passes only where a slowdown beyond the margin is ruled out" {
	printf '%s\n' 950 954 946 >down
	run labrun compare a=base b=down --fail-if-slower
	assert_status 4
	run labrun compare a=base b=down --fail-if-slower --margin 10%
	assert_status 0
	run labrun compare a=down b=base --fail-if-slower
	assert_status 0
	run labrun compare a=base b=- --fail-if-slower <<<$'900\n1150\n1010'
	assert_status 5
	run labrun compare a=base b=- --fail-if-slower <<<2000
	assert_status 5
	run labrun compare a=base b=- --fail-if-slower <<<0
	assert_status 1
}

@test "a repeated name joins files" {
	echo 1 >1.txt
	echo 2 >2.txt
	run labrun compare a=base b={1,2}.txt --format json
	assert_json '.groups[1].values == [1, 2]'
}

@test "wrong usage of compare is explained" {
	: >empty
	while IFS='|' read -r arguments message; do
		read -r -a words <<<"$arguments"
		run labrun compare "${words[@]}"
		assert_status 2
		assert_output_has "$message"
	done <<-'CASES'
		a=base|an argument is missing
		a=base base|is not NAME=PATH
		a=base a=./base|the same name
		a=base b=base b=base|given twice
		a=base b=absent|cannot read absent
		a=base b=empty|no run of pgbench and no numbers
		a=base b=.|no results in .
		a=base b=base --margin lots|--margin cannot be
		a=base b=base --better more|--better cannot be
		a=base b=base --metric tps --better lower|of which more is better
	CASES
}

@test "numbers are read as people and spreadsheets write them" {
	for column in 'tps\r\n1834.5\r\n\r\n2000\r\n' '1834,5\n2000' '"1.834,5";\n"2.000";' \
		'1,834.5\n2,000' '1 834,5 tps\n2e3 # cold' "> 1'834.5\n> 2000"; do
		printf '%b\n' "$column" >column
		run labrun compare a=base b=column --format json
		assert_status 0
		assert_json '.groups[1].values == [1834.5, 2000]'
	done
}

@test "a column that could be misread is refused, with its line" {
	while IFS='|' read -r column message; do
		printf '%b\n' "$column" >column
		run labrun compare a=base b=column
		assert_status 2
		assert_output_has "$message"
	done <<-'CASES'
		1,834\n2,000|column:1: the comma in 1,834 could mark decimals or thousands
		18.5\n19,5|column:2: 19,5 has a decimal comma
		1834\nmean 1834|column:2: "mean 1834" sums up other rows
		~1834\n1900|column:1: "~1834" is not a number
		1834\nslow|column:2: "slow" is not a number
		16,834.5\n16,836.1|column:2: "16,836.1" could be one number or two columns
		16 834.5\n16 836.1|could be one number or two columns
		16,1834\n16,1836|could be one number or two columns
		Some results\n16 834.5\n16 836.1|could be one number or two columns
		clients,tps\n16,834,5|column:2: "16,834,5" does not have the columns of line 1
		1834.5 4.1\n1900.1 3.9|cannot tell which column to judge
		work_mem,tps\n4MB,834\n64MB,900|"work_mem" differs from row to row
		1.012\n1.020|column:1: the point in 1.012 could mark decimals or thousands
		score\n5\n6|cannot tell whether a higher or a lower "score" is better
		Time: 5.5 ms\nTime: 6.5 ms|speaks of times
		latency\n5\n6|b would be judged by "latency", but a by "tps"
	CASES
}

@test "a number that is no tps is rejected" {
	run labrun compare a=base b=- --format json <<<$'NaN\n5\n0\n-3\n#DIV/0!'
	assert_status 1
	assert_json '.groups[1].values == [5] and [.rejected[].line] == [1, 3, 4, 5]'
}

@test "a first line that may have been a number is not skipped in silence" {
	run labrun compare a=base b=- <<<$'about 4\n5'
	assert_status 2
	assert_output_has '"about 4"'
}

@test "results folders count good trials, variant by variant, and keep their warnings" {
	results old 1000
	results new 1200
	run labrun compare old=old new=new --format json
	assert_status 1
	assert_json '[.groups[0:2][].values] == [[1001.5, 1003.5, 1005.5], [1007.5, 1009.5]]'
	assert_json '[.comparisons[] | [.n, .verdict]] == [[3, "faster"], [2, "faster"]]'
	assert_json '.rejected[0] | .file == "old" and (.reason | contains("no huge pages"))'
	assert_json 'any(.warnings[]; startswith("new: ") and contains("emulated"))'
}

@test "a folder's variant can be compared with numbers, but its variants are never pooled" {
	results old 1000
	run labrun compare a=base b=old:4k --format json
	assert_status 0
	assert_json '.comparisons[0] | .n == 3 and .workload == "read"'
	run labrun compare a=base b=old
	assert_status 2
	assert_output_has "NAME=DIR:VARIANT"
	run labrun compare a=base b=old:1g
	assert_status 2
	assert_output_has 'no variant "1g"'
}

@test "between folders, a workload's conditions must agree, and a rate is judged by latency" {
	results old 1000
	results new 1000
	for folder in old new; do
		sqlite3 $folder/results.sqlite <<-SQL
			INSERT INTO workloads (campaign, name, metric, rate) VALUES (1, 'read', 'latency_ms', 1000);
			INSERT INTO workload_conditions (workload, name, value) VALUES (1, 'duration', '60 s');
			INSERT INTO metrics (measurement, name, value)
			SELECT id, 'latency_ms', 500 + id FROM measurements;
		SQL
	done
	run --separate-stderr labrun compare a=old:4k b=new:4k --format json --fail-if-slower --margin 5%
	assert_status 0
	assert_json '.comparisons[0].metric == "latency_ms" and .groups[0].values[0] == 501.5'

	sqlite3 new/results.sqlite "UPDATE workload_conditions SET value = '1 s';
		INSERT INTO workload_conditions (workload, name, value) VALUES (1, 'variables', 'n=5')"
	run --separate-stderr labrun compare a=old:4k b=new:4k --format json --fail-if-slower --margin 5%
	assert_status 5
	assert_json '.comparisons[0].differences == ["variables n=5 against none", "duration 1 s against 60 s"]'
}

@test "a variant that lost trials gets no favourable verdict" {
	results old 1000
	results new 1200
	run labrun compare a=old:4k b=new:2m --format json
	assert_json '.comparisons[0] | .verdict == "inconclusive" and .effect_pct > 19'
	assert_json '.comparisons[0].reason == "1 of 3 runs failed in b, against 0 of 3 in a"'
}
