#!/usr/bin/env bats
# One campaign on two rehearsal hosts.
# shellcheck disable=SC2154 # the helpers set campaign

load ../helpers

rehearsal_host() {
	XDG_STATE_HOME=$BATS_FILE_TMPDIR/state "$PROJECT/lab/rehearsal-host" "$@"
}

# rig HOST ssh|power ARGUMENT...
rig() {
	"$BATS_FILE_TMPDIR/state/labrun/rehearsal/$1/$2" "${@:3}"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	rehearsal_host start east
	rehearsal_host start west
	# Without a power switch, a host that dies stays dead.
	sed -i '/^power:/,$d; s/^boot_timeout:.*/boot_timeout: 3min/' lab/hosts/west.yaml
	echo 'system: own' | tee --append lab/hosts/east.yaml >>lab/hosts/west.yaml
}

teardown_file() {
	rehearsal_host stop east
	rehearsal_host stop west
}

setup() {
	isolate
	cp -R "$BATS_FILE_TMPDIR/lab" .
}

teardown() {
	end_campaign
}

# await_words SECONDS PATTERN
await_words() {
	await "$1" grep -q "$2" log || { cat log && false; }
}

assert_in_normal_boot() {
	run rig "$1" ssh cat /proc/cmdline
	assert_status 0
	assert_output_lacks labrun.trial
}

@test "two hosts stop automatic rounds at one verdict, and extend them together" {
	echo 'boot: kexec' | tee -a lab/hosts/east.yaml >>lab/hosts/west.yaml
	echo 'SELECT count(*) FROM generate_series(1, :rows);' >count.sql
	cat >m.yaml <<-'END'
		rounds: auto
		slice: 1s
		workloads: {w: {script: ./count.sql, scale: 1, clients: 1, warmup: 0s, duration: 2s}}
		factors:
		  rows:
		    few: {workloads: {w: {variables: {rows: 1}}}}
		    many: {workloads: {w: {variables: {rows: 10000}}}}
	END
	run --separate-stderr labrun --host east --host west --matrix m.yaml --out out --format json
	assert_status 0
	assert_json '.design == "sequential" and .stopped == "verdict" and .slice_ms == 1000 and
		.factor_effects[0].verdict == "slower"'
	assert_json '[.trials[].machine] | unique == ["east", "west"]'
	assert_json '.trials | group_by(.round) | all(length == 2 and (map(.machine) | unique | length == 1))'
	local rounds
	rounds=$(jq .rounds <<<"$output")

	run --separate-stderr labrun extend out --rounds 2 --format json
	assert_status 0
	assert_json ".rounds == $rounds + 2 and .factor_effects[0].n == .rounds"
	labrun report out | sed 's/^/# /' >&3
	assert_in_normal_boot east
	assert_in_normal_boot west
}

@test "two hosts share the rounds, stop and resume together, and one takes over when the other dies" {
	tiny_matrix m.yaml <<-'END'
		factors:
		  pages:
		    4k: {cmdline: no-hugepages}
		    2m: {cmdline: hugetlb-2m, postgres: {huge_pages: on}}
	END
	start_campaign --host east --host west --matrix m.yaml --rounds 2 --out out
	await_words 1200 '^\[east\] .*trial . of 4.*booting'
	await_words 1200 '^\[west\] .*trial . of 4.*booting'
	kill -INT "$campaign"
	await_campaign
	assert_status 130
	assert_output_has 'labrun resume out'
	assert_in_normal_boot east
	assert_in_normal_boot west

	start_campaign resume out --format json
	await_words 1200 '^\[west\] trial . of 4, .*: ok'
	rig west power off
	await_campaign
	assert_status 0
	assert_output_has 'every round is finished, but west'
	assert_json '.good_trials == 4 and .factor_effects[0].n == 2' report
	assert_json '[.trials[] | select(.status == "ok") | [.machine, .round_attempt, .superseded]] | sort ==
		[["east", 1, false], ["east", 1, false], ["east", 2, false], ["east", 2, false], ["west", 1, true]]' report
	assert_json '[.trials[].boot_id | values] | length == (unique | length)' report
	assert_json 'any(.warnings[]; test("started afresh on another machine: round . on west"))' report
	assert_in_normal_boot east
	labrun report out | sed 's/^/# /' >&3

	rig west power on
	await 600 labrun host restore west
	assert_in_normal_boot west
}
