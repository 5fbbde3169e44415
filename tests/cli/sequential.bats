#!/usr/bin/env bats
# What `rounds: auto` and `labrun extend` plan and refuse, before anything runs.

load ../helpers

@test "a dry run of the starter matrix gives its budget, and no count of rounds" {
	labrun init mine
	run labrun --matrix mine --dry-run
	assert_status 0
	assert_output_has 'rounds until a verdict, with a budget of 30 min'
	assert_output_has 'a verdict takes at least 4 rounds'
	run --separate-stderr labrun --matrix mine --dry-run --budget 5h --format json
	assert_json '[.design, .rounds, .trials, .budget_seconds, .estimated_seconds] ==
		["sequential", null, null, 18000, 18000] and (.schedule | length) == 4'
	run --separate-stderr labrun --matrix mine --dry-run --quick --format json
	assert_json '[.design, .rounds, .trials, .budget_seconds] == ["fixed", 2, 4, null]'
}

@test "options that cannot hold are refused with their cause" {
	local options words
	while IFS='|' read -r options words; do
		# shellcheck disable=SC2086 # several words
		run labrun $options
		assert_status 2
		assert_output_has "$words"
	done <<-'END'
		--matrix smoke --rounds auto --seed 1 --shard 1/2|--shard does not go with `rounds: auto`
		--matrix smoke --rounds auto --slurm --dry-run|--slurm does not go with `rounds: auto`
		--matrix smoke --budget 5min --dry-run|add --rounds auto
		--matrix smoke --rounds many --dry-run|or auto
		--matrix smoke --rounds auto --budget 30 --dry-run|a number and a unit
		--matrix smoke --rounds auto --budget 0 --dry-run|leaves no time
		--matrix smoke --slice 9ms --dry-run|from 10ms to 10s
		extend out --rounds 0|the number of rounds to add
		extend out --budget 30|with its unit
		extend out|name a results folder
	END
}

@test "extend refuses a shard and an unfinished campaign, and changes neither" {
	local change words before
	while IFS='|' read -r change words; do
		rm -rf out
		cp -r "$PROJECT/tests/fixtures/results-2" out
		sqlite3 -bail -cmd 'PRAGMA synchronous = OFF' out/results.sqlite <out/results.sql
		sqlite3 out/results.sqlite "$change"
		before=$(sha256sum out/results.sqlite)
		run labrun extend out
		assert_status 2
		assert_output_has "$words"
		assert_equal "$(sha256sum out/results.sqlite)" "$before"
	done <<-'END'
		UPDATE campaign SET shard_number = 1, shard_count = 2|labrun merge
		UPDATE trials SET status = 'interrupted' WHERE id = 4|labrun resume out
	END
}
