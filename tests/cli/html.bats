#!/usr/bin/env bats
load ../helpers

# write_results VARIANTS ROUNDS [NAME], where NAME is an SQL expression.
write_results() {
	mkdir results
	{
		cat "$PROJECT/runner/store/schema.sql"
		echo ".parameter init"
		echo "INSERT INTO temp.sqlite_parameters"
		echo "VALUES ('@variants', $1), ('@rounds', $2), ('@name', ${3-"''"});"
		cat "$BATS_TEST_DIRNAME/html-campaign.sql"
	} | sqlite3 -bail results/results.sqlite
}

# Exit code 1 stands for the campaign's missing trial.
write_report() {
	labrun report results --format html "$@" >report.html || [ $? -eq 1 ]
}

# inspect WIDTH [FLAG...]: opens report.html in Chromium, and sets $output to html-inspect.js's JSON.
inspect() {
	local flags=("${@:2}")
	[ "$(id -u)" -ne 0 ] || flags+=(--no-sandbox)
	{
		echo "const width = $1, report ="
		jq --raw-input --slurp --ascii-output . report.html
		echo ';'
		cat "$BATS_TEST_DIRNAME/html-inspect.js"
	} >inspect.js
	echo '<!DOCTYPE html><meta charset="utf-8"><body><script src="inspect.js"></script>' >inspect.html
	timeout 120 chromium --headless --disable-gpu --disable-quic --no-first-run \
		--disable-background-networking --disable-component-update --disable-sync \
		--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$(mktemp -d -p "$PWD")" \
		"${flags[@]}" --dump-dom "file://$PWD/inspect.html" >dom.html 2>chromium.log ||
		output=$(<chromium.log) fail "Chromium failed" || return
	output=$(sed -n 's/^FACTS //p' dom.html)
}

assert_self_contained() {
	assert_json '.fetched == [] and .deadLinks == 0'
	assert_json '.elements | any(IN("script", "img", "link", "iframe", "object", "use")) | not'
	assert_json '.attributes | any(. == "src" or startswith("on")) | not'
}

@test "the HTML report draws every chart, to scale, and fetches nothing" {
	write_results 2 3
	echo 'rounds: 3' >results/matrix.yaml
	write_report
	local effect
	effect=$(labrun report results --format json | jq '.factor_effects[0].effect_pct')
	inspect 1100
	assert_self_contained
	assert_json ".effects | length == 1 and (.[0] - $effect | fabs) < 0.1"
	assert_json '.sections | [.clients, .size, .rounds, .latency] | map(.charts) == [2, 2, 4, 4]'
	# Five good trials in each of four cells.
	assert_json '.sections | .trials.dots == 20 and .time.traces == 20'
	assert_json '.sections.answer.text | contains("faster than v1")'
	assert_json '.sections.why.text | test("Not available: .*TLB misses")'
	assert_json '.sections.proof.text | contains("asked") and contains("observed")'
	assert_json '.sections.failures.text | contains("Kernel panic")'
	assert_json '.sections.rerun.text | contains("--seed 7") and contains("matrix.yaml")'
	assert_json '.colours[0] < 64 and .colours[1] > 192'
}

@test "names stay text in the HTML report, and long ones do not widen it" {
	local name="<script>x</script><img src=x>\"' onclick='x' &amp; |=%s</title></pre></svg>"
	name+=$(printf 'w%.0s' {1..80})
	printf %s "$name" >name
	# The stray byte would start a character that swallows the bracket after it.
	write_results 3 3 "CAST(readfile('name') AS TEXT) || CAST(x'e2' AS TEXT) || '<iframe>'"
	mkdir results/inputs
	touch 'results/inputs/<img src=x>'
	write_report
	iconv -f UTF-8 -t UTF-8 report.html >/dev/null
	inspect 360
	assert_self_contained
	local quoted
	quoted=$(jq --raw-input . name)
	assert_json ".title | contains($quoted)"
	assert_json ".sections | del(.sizing, .rerun) | length == 14 and all(.text | contains($quoted))"
	assert_json '.sections.rerun.text | contains("<img src=x>")'
	assert_json '.overflow == 0'
}

@test "twenty variants fit a phone, in the dark" {
	write_results 20 4
	write_report
	inspect 360 --blink-settings=preferredColorScheme=0
	assert_json '.overflow == 0 and .sections.trials.charts == 80'
	assert_json '.sections.clients.text | contains("v20")'
	assert_json '.colours[0] > 192 and .colours[1] < 64'
}

@test "the HTML report of 10,000 trials is small enough to mail" {
	write_results 20 500
	write_report
	grep -q '500 rounds of 20 variants' report.html
	[ "$(stat --format %s report.html)" -lt 2000000 ]
}

@test "the HTML report of 100 variants is small too, and says what it leaves out" {
	write_results 100 2
	write_report
	[ "$(stat --format %s report.html)" -lt 2000000 ]
	grep -q 'draws only 36 of the 100 variants.*--format json has them all' report.html
	# The baseline, and the fastest of those with two good rounds.
	grep -q '</svg>v1</th>' report.html
	grep -q '</svg>v99</th>' report.html
}

@test "the HTML report draws fewer cells where their charts are large" {
	write_results 6 30
	sqlite3 results/results.sqlite "
		INSERT INTO measurements (start, workload, scale, clients, threads, cpus, writes)
		SELECT starts.id, 'write', 10, value, 1, 8, 0 FROM starts, generate_series(1, 60);
		INSERT INTO metrics (measurement, name, value)
		SELECT id, column1, column2 + id * id % 1009
		FROM measurements, (VALUES ('tps', 5000), ('latency_p50_ms', 9), ('latency_p99_ms', 90))
		WHERE workload = 'write';
		INSERT INTO progress (measurement, seconds, tps)
		SELECT id, value, id * value * value % 1009 FROM measurements, generate_series(1, 250)
		WHERE workload = 'write' AND measurements.start <= 12"
	write_report
	[ "$(stat --format %s report.html)" -lt 2000000 ]
	grep -q 'draws only 26 of the 64 combinations of workload, scale and clients' report.html
}

@test "the HTML report has no NaN after one round, equal values, zeros or no good trial" {
	write_results 2 1
	for change in "UPDATE trials SET status = 'ok'" 'UPDATE metrics SET value = 5' \
		'UPDATE metrics SET value = 0' "UPDATE trials SET status = 'failed'"; do
		sqlite3 results/results.sqlite "$change"
		write_report
		grep -q '</html>' report.html
		run -1 grep -Eiow 'nan|inf|null' report.html
	done
}

@test "the HTML report follows --baseline and --metric" {
	write_results 2 6
	write_report --baseline v2 --metric latency_p99_ms
	run cat report.html
	assert_output_has "change in p99 latency"
	assert_output_has "the mean of v2, the baseline"
	assert_output_has ">worse<"
	inspect 1100
	assert_json '.sections | [.trials, .clients, .size, .rounds]
		| all(.text | contains("p99 latency, ms (lower is better)") and (contains("tps") | not))'
}

@test "each workload's charts follow its own metric" {
	write_results 2 4
	sqlite3 results/results.sqlite "
		UPDATE measurements SET workload = 'paced' WHERE scale = 100;
		INSERT INTO workloads (campaign, name, metric, rate)
		VALUES (1, 'read', 'tps', 0), (1, 'paced', 'latency_ms', 50);
		INSERT INTO metrics (measurement, name, value)
		SELECT measurement, 'latency_ms', value FROM metrics WHERE name = 'latency_p50_ms';
		UPDATE progress SET latency_ms = 0.5"
	write_report
	run grep -o "aria-label='[^']*'" report.html
	for axis in clients seconds round; do
		assert_output_has "throughput, tps (higher is better) by $axis: read"
		assert_output_has "mean latency, ms (lower is better) by $axis: paced"
		assert_output_lacks "(higher is better) by $axis: paced"
	done
	grep -q 'workload read<.*change in throughput (higher' report.html
	grep -q 'workload paced<.*change in mean latency (lower' report.html
	# The axes of its charts end near 1 ms, not near 4,000 tps.
	run -1 grep -E "by (clients|seconds|round): paced.*class='y'[^>]*>[0-9]{2}" report.html
}

@test "a withheld verdict has its reason, and the means beside an effect agree with it" {
	write_results 2 4
	# The round that v2 lacks is the baseline's best by far.
	sqlite3 results/results.sqlite "
		UPDATE trials SET status = 'failed', cause = 'other' WHERE status != 'ok';
		UPDATE metrics SET value = CASE WHEN start = 1 THEN 32000 WHEN start % 2 THEN 2000 ELSE 3000 END
		FROM measurements WHERE measurements.id = measurement AND name = 'tps'"
	write_report
	local reason
	reason=$(labrun report results --format json | jq -r '.factor_effects[0].reason')
	# Below the effect, and in each of the four cells.
	assert_equal "$(grep -cF "No verdict: $reason." report.html)" 5
	assert_equal "$(grep -c '>3000<[^>]*>against 2000<.*>+50.0%<.*>withheld<' report.html)" 4
	run -1 grep '>faster<' report.html
}

@test "the HTML report names its input files, and quotes none" {
	write_results 2 2
	mkdir results/inputs results/images
	for file in matrix.yaml inputs/people.sql images/a.lock; do
		echo "# not for the list: $file" >results/$file
	done
	write_report
	run -1 grep 'not for the list' report.html
	for file in matrix.yaml inputs/people.sql images/a.lock; do
		grep -q ">$file<.*$(sha256sum <results/$file | cut -d ' ' -f 1)" report.html
	done
}

@test "the HTML report names no file from outside the results" {
	write_results 2 2
	mkdir private results/images
	echo 'not for the list' >private/notes
	ln -s ../private/notes results/matrix.yaml
	ln -s ../private results/inputs
	ln -s ../../private/notes results/images/a.lock
	write_report
	run -1 grep -E "notes|$(sha256sum <private/notes | cut -d ' ' -f 1)" report.html
}

@test "a campaign does not overwrite a report.html" {
	mkdir out
	touch out/report.html
	printf '%s\n' "image: $PROJECT/images/debian12-pg15.yaml" 'factors: {same: {a: {}, b: {}}}' >m.yaml
	run labrun --matrix m.yaml --out out --dry-run
	assert_status 2
	assert_output_has "already holds report.html"
}
