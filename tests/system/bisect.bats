#!/usr/bin/env bats
# One whole bisection through --local. tests/long/bisect.bats has merges, lists and kills.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; the subject must stay text

load ../local
load ../commits

@test "a bisection skips a broken commit, names the culprit, and leaves the work tree alone" {
	commit_figure 100 good
	commit_broken broken 'all: ; false'
	commit_figure 100 parent
	AUTHOR='=1+1' commit_figure 80 'culprit <script>*x*|$(false)'
	echo edited >>pg/version
	find pg -type f -printf '%p %T@ %s\n' | sort >before
	figure_matrix

	bisect_local --git pg --good good --bad main --rounds 2
	assert_status 0
	assert_stderr_has '[step 2 of about 4] 3 suspects to go, about '
	assert_json "[.culprits[] | .name, .before] == [\"$(hash_of culprit)\", \"$(hash_of parent)\"]"
	assert_json '.culprits[0] | [.effect_pct, .low_pct, .high_pct, .share_pct | round] == [-20, -20, -20, 100]'
	assert_json "[.skipped[].name] == [\"$(hash_of broken)\"]"
	assert_json '.skipped[0].reason | startswith("PostgreSQL does not compile")'
	assert_json '[.steps[].outcome] == ["slower", "skipped", "good", "slower"] and .trials == 14'
	find pg -type f -printf '%p %T@ %s\n' | sort | diff before -

	# The report needs neither the repository nor a server.
	json=$output
	rm -rf pg
	run --separate-stderr labrun report out --format json
	assert_equal "$(jq 'del(.. | numbers)' <<<"$output")" "$(jq 'del(.. | numbers)' <<<"$json")"
	grep -qF 'culprit &lt;script&gt;' out/report.html
	run labrun report out --format md
	assert_output_has 'culprit &lt;script&gt;\*x\*\|\$(false)'
	run labrun report out --format csv
	assert_output_has ",'=1+1,"
	run labrun report out
	assert_output_has 'explains    100% of the whole change'

	# A bisection that was cut short says how far it has come.
	jq '.steps |= .[:2]' out/bisection.json >cut.json
	mv cut.json out/bisection.json
	run --separate-stderr labrun report out --format json
	assert_status 1
	assert_json '[.finished, .culprits, (.steps | length)] == [false, [], 2]'
	jq '.steps[1].candidates[1] = 9' out/bisection.json >damaged.json
	mv damaged.json out/bisection.json
	run labrun resume out
	assert_status 2
	assert_output_has 'bisection.json is damaged'
}
