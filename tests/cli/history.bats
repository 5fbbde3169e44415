#!/usr/bin/env bats
# `labrun history`, on copies of a real campaign with other figures. Its variants are mmap and sysv.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; the folder's name must stay text

load ../helpers

FIXTURE=$PROJECT/tests/fixtures/results-3

setup_file() {
	sqlite3 -bail -cmd 'PRAGMA synchronous = OFF' "$BATS_FILE_TMPDIR/results.sqlite" <"$FIXTURE/results.sql"
}

# night FOLDER DAY MMAP_TPS SYSV_TPS [SQL]
night() {
	mkdir -p "$1"
	cp "$BATS_FILE_TMPDIR/results.sqlite" "$FIXTURE/matrix.yaml" "$1"
	(cd "$1" && sqlite3 -bail results.sqlite) <<-END
		PRAGMA synchronous = OFF;
		DELETE FROM checksums;
		UPDATE campaign SET started_at = printf('2026-03-%02dT02:00:00Z', $2);
		UPDATE metrics SET value = iif(measurement IN (2, 3), $3, $4) + measurement + $2 % 3
			WHERE name = 'tps';
		${5-}
	END
}

# built FOLDER MMAP_COMMIT SYSV_COMMIT
built() {
	jq --null-input --arg a "$2" --arg b "$3" \
		'{builds: {mmap: {git: "/my repo", commit: $a}, sysv: {git: "/my repo", commit: $b}}}' >"$1/builds.json"
}

history_of() {
	run --separate-stderr labrun history "$@" --format json
	assert_status 0
}

@test "campaigns are put in order of time, and a change gets its folders and its size" {
	for day in 1 2 3 4 5 6; do
		night "n$((7 - day))" "$day" 1000 $((day < 4 ? 1000 : 900))
	done
	mkdir failed
	ln -s n1 the-latest
	history_of ./*
	assert_json '[.points[] | select(.variant == "sysv").folder] == ["./n6", "./n5", "./n4", "./n3", "./n2", "./n1"]'
	assert_json '.points[0] | .low < .value and .value < .high and (.value | round) == 1003'
	assert_json '[.changes[] | .before, .after, .variant, (.effect_pct | round), .cause, .bisect] ==
		["./n4", "./n3", "sysv", -10, null, null]'
	assert_json '[.skipped[].folder] == ["./failed"]'
	run labrun history n?
	assert_output_has 'The server is the same'
	history_of n? --metric latency_ms
	assert_json '.changes == [] and .points[0].metric == "latency_ms"'
}

@test "a fixed reference cancels the machine, and the command names the commits" {
	speeds=(0 1000 1500 800 1200 900 1400)
	for day in 1 2 3 4 5 6; do
		night "n$day" "$day" "${speeds[day]}" $((speeds[day] * (day < 4 ? 100 : 90) / 100)) \
			"UPDATE trials SET machine = machine || '-$day'"
		built "n$day" aaaa "c$day"
	done
	history_of n?
	assert_json '[.changes[] | .reference, (.effect_pct | round), .cause] == ["mmap", -10, null]'
	assert_json ".changes[0].bisect ==
		\"labrun bisect --local --matrix ./n4 --only sysv --git '/my repo' --good c3 --bad c4\""

	# Another reference is a cause, and the nights before it keep their ratios.
	night n7 7 1200 900
	built n7 bbbb c7
	history_of n?
	assert_json '[.changes[] | select(.variant == "sysv") | .after, (.cause // "" | contains("the reference changed"))] ==
		["n4", false, "n7", true]'
	rm -r n7
	for day in 4 5 6; do
		jq '.builds.mmap.patches = [{name: "p", sha256: "1"}]' "n$day/builds.json" >patched.json
		mv patched.json "n$day/builds.json"
	done
	history_of n?
	assert_json '.changes[] | select(.variant == "sysv") | .bisect == null and (.cause | contains("patch p"))'
}

@test "a change of machine, image, workload or setting is marked, and no commit is blamed" {
	while IFS='|' read -r before after cause; do
		for day in 1 2 3 4; do
			if [ "$day" -lt 3 ]; then
				night "n$day" "$day" 1000 1000 "$before"
			else
				night "n$day" "$day" 800 1000 "$before; $after"
			fi
			[ -n "$before" ] || built "n$day" "c$day" "c$day"
		done
		history_of n?
		assert_json ".changes | length == 2 and all(.after == \"n3\" and .bisect == null and (.cause | contains(\"$cause\")))"
		assert_json '[.changes[].level_changed] == [true, false]'
		rm -r n?
	done <<-'END'
		|UPDATE machine_facts SET value = 'Xeon' WHERE name = 'cpu_model'|cpu_model changed from AMD EPYC to Xeon
		|UPDATE boots SET kernel = '6.12.0'|the kernel changed
		|UPDATE measurements SET clients = 8|clients changed from 1 to 8
		|UPDATE workload_conditions SET value = 'prepared' WHERE name = 'protocol'|protocol changed
		|UPDATE settings SET name = 'postgres.jit'|postgres.jit changed from none
		UPDATE campaign SET target = 'vm'|UPDATE variants SET system_sha256 = 'other'|the image changed
	END
}

@test "a folder's name stays text in every format, and in the command" {
	name='=<b>*a* $(false)'\''"'
	for day in 1 2 3 4; do
		night "$name$day" "$day" $((day < 3 ? 1000 : 500)) 1000
		built "$name$day" "c$day" same
	done
	history_of "$name"?
	eval "set -- $(jq -r '.changes[0].bisect' <<<"$output")"
	assert_equal "$5" "./${name}3"
	run labrun history "$name"? --format html
	assert_output_has '<svg'
	assert_output_lacks '<b>'
	run labrun history "$name"? --format md
	assert_output_has '- after: =&lt;b&gt;\*a\* \$(false)'
	run labrun history "$name"? --format csv
	assert_output_has $'\n"\'=<b>*a*'
}

@test "what is no history of one experiment is refused" {
	night one 1 1000 1000
	night other 2 1000 1000 "UPDATE campaign SET matrix = 'x'; UPDATE measurements SET workload = 'y'"
	while IFS='|' read -r arguments cause; do
		# shellcheck disable=SC2086 # they are several words
		run --separate-stderr labrun history $arguments
		assert_status 2
		assert_stderr_has "$cause"
	done <<-'END'
		one typo|typo does not exist
		.|no folder holds a campaign
		one other|share neither their matrix nor a workload
		one --metric tpz|did you mean "tps"
	END
}
