#!/usr/bin/env bats
# Shards through --local, on machines that differ in name only, and their merging.
# shellcheck disable=SC2016,SC2154 # $ for jq; the helpers set campaign and stderr

load ../local

two_variants() {
	one_workload "scale: 1${1-}"
	sed -i 's/{a: {}}/{a: {}, b: {}}/; s/^rounds: 1/rounds: 2/' m.yaml
}

# shard MACHINE K/N FOLDER [OPTION...]
shard() {
	LABRUN_MACHINE=$1 labrun --local --matrix m.yaml --seed 5 --shard "$2" --out "$3" "${@:4}" \
		>"$3.txt" 2>&1 || { cat "$3.txt" && false; }
}

# not_merged TEXT FOLDER...
not_merged() {
	run --separate-stderr labrun merge "${@:2}" --out refused
	assert_status 2
	assert_stderr_has "$1"
	[ ! -e refused ]
}

@test "merged shards are the whole schedule, with no trial twice and none of another campaign" {
	two_variants
	shard east 1/2 one
	# The same matrix, spelt differently.
	mv m.yaml first.yaml
	{ tail -n +2 first.yaml && echo 'rounds: 9'; } >m.yaml
	shard west 2/2 two --rounds 2
	mv first.yaml m.yaml
	grep -q 'This is shard 2 of 2' two.txt
	cp -R one copy

	ln -s absent "$(echo two/trials/003-*)/dangling"
	run ! labrun merge two one copy --out out
	rm two/trials/*/dangling
	run --separate-stderr labrun merge two one copy --out out --format json
	assert_status 0
	assert_json "[.trials[].variant] ==
		$(labrun --local --matrix m.yaml --seed 5 --dry-run --format json | jq '.schedule | add')"
	assert_json '.shard == null and .factor_effects[0].n == 2'
	assert_json '.machines | map([.name, .rounds]) == [["east", [1]], ["west", [2]]]'
	jq --raw-output '"out/" + .trials[].measurements[].log' <<<"$output" | xargs ls

	run --separate-stderr labrun merge one --out half --format json
	assert_status 1
	assert_json 'any(.warnings[]; test("2 of 4 planned trials.*not merged"))'
	run --separate-stderr labrun merge half two out --out again --format json
	assert_status 0
	assert_json '.trials | length == 4'

	shard west 2/2 rerun
	not_merged 'two different runs of round 2' one two rerun
	shard west 2/2 longer --set workloads.w.transactions=30
	not_merged 'the matrix, its inputs' one longer
	sqlite3 rerun/results.sqlite 'UPDATE campaign SET seed = 6; DELETE FROM checksums'
	not_merged 'the seeds are 5 and 6' one rerun
}

second_has_begun() {
	[ "$(wc -l <count)" = 2 ]
} 2>/dev/null

@test "a killed shard goes on on another machine, which starts the unfinished round afresh" {
	two_variants ", before: 'echo >>$PWD/count; [ \$(wc -l <$PWD/count) != 2 ] || exec sleep 600'"
	LABRUN_MACHINE=east start_campaign --local --matrix m.yaml --seed 5 --shard 1/2 --out out
	await 120 second_has_begun || { cat log && false; }
	kill -KILL "$campaign"
	await_campaign

	LABRUN_MACHINE=west run --separate-stderr labrun resume out --format json
	assert_status 0
	assert_json '[.trials[] | [.machine, .status, .superseded]] == [["east", "ok", true],
		["west", "ok", false], [null, "interrupted", false], ["west", "ok", false]]'
	assert_json '.good_trials == 2 and .factor_effects[0].n == 1'
	assert_json '[.trials[1, 3]] as $pair | ($pair | map({(.variant): .measurements[0].tps}) | add) as $tps
		| 100 * ($tps.b / $tps.a - 1) - .factor_effects[0].effect_pct | fabs < 1e-6'
	assert_equal "$(ask "SELECT machine FROM figures WHERE metric = 'tps'")" 'west west'
	labrun report out --format csv | grep ',east,ok,superseded'
}

@test "a round is not counted twice when it returns from a machine that stored nothing" {
	two_variants ", before: 'echo >>$PWD/count; [ \$(wc -l <$PWD/count) != 2 ] || exec sleep 600'"
	LABRUN_MACHINE=east start_campaign --local --matrix m.yaml --seed 5 --shard 1/2 --out out
	await 120 second_has_begun || { cat log && false; }
	kill -TERM "$campaign"
	await_campaign
	# All that another machine leaves, if it is killed in its first trial.
	local first=(out/trials/001-*)
	mkdir "${first[0]/001-/001.2-}"

	LABRUN_MACHINE=east labrun resume out --format json >report
	assert_json '[.variants[].cells[].n] == [1, 1] and .good_trials == 2' report
}

@test "a machine that fails what another could run leaves its round to others" {
	two_variants ", before: 'test ! -e $PWD/broken'"
	shard east 1/2 one
	labrun merge one --out out >/dev/null || true
	touch broken
	LABRUN_MACHINE=west run --separate-stderr labrun resume out
	assert_status 3
	assert_stderr_has 'works on east, but has only failed on west'

	rm broken
	LABRUN_MACHINE=east labrun resume out --format json >report
	assert_json '.good_trials == 4 and .factor_effects[0].n == 2' report
	labrun compare x=out:a y=out:b
}
