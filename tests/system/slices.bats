#!/usr/bin/env bats
# Real servers that take turns under --local.
# shellcheck disable=SC2154 # start_campaign sets campaign

load ../local
load ../slices

two_variants() {
	printf '%s\n' 'rounds: 1' 'slice: auto' 'factors: {run: {a: {}, b: {}}}' \
		"workloads: {w: {scale: 1, clients: 1, warmup: 0s, duration: 1s, $1}}" >m.yaml
}

# The processes that name one of the campaign's folders, or work in one.
campaign_processes() {
	local process folder
	for process in /proc/[0-9]*; do
		for folder in "${folders[@]}"; do
			if grep -qsF "$folder" "$process/cmdline" || [[ $(readlink "$process/cwd") == "$folder"* ]]; then
				echo "${process#/proc/}"
			fi
		done
	done 2>/dev/null
}

one_is_stopped() {
	mapfile -t folders < <(campaign_folders 2>/dev/null)
	local id
	for id in $(campaign_processes); do
		! grep -qs '^State:.T' "/proc/$id/status" || return 0
	done
	return 1
}

none_is_left() {
	[ -z "$(campaign_processes)" ]
}

@test "only one variant works at a time, and no pause counts in its figures" {
	logging_matrix 300ms
	run_local
	assert_status 0
	assert_json '.slice_ms == 300 and .slices_off == null'
	assert_no_pause_was_counted
	# Ten turns each. Servers that worked at once would change places thousands of times.
	turns=$(count_turns)
	((turns >= 10 && turns <= 40)) || fail "the servers took $turns turns"
}

@test "a count of transactions is sliced too, and reconnecting clients with it" {
	two_variants 'reconnect: true'
	sed -i 's/duration: 1s/transactions: 100/; s/slice: auto/slice: 1s/' m.yaml
	run_local
	assert_status 0
	assert_equal "$(ask "SELECT value FROM figures WHERE metric = 'transactions'")" '100.0 100.0'
	assert_equal "$(ask 'SELECT slice_ms FROM trials')" '1000 1000'
}

@test "automatic slices end when a script turns out to write, and no sliced figure counts" {
	echo 'UPDATE pgbench_branches SET bbalance = bbalance + 1;' >write.sql
	two_variants 'script: write.sql'
	run_local
	assert_status 0
	assert_stderr_has 'Slices are off, because the workload w writes'
	assert_json '.slice_ms == null and (.slices_off | test("w writes"))'
	assert_equal "$(ask "SELECT slice_ms FROM trials WHERE status = 'ok'")" '0 0'
}

@test "a wait that would end during a pause gives no sliced figure" {
	echo 'SELECT pg_sleep(0.1);' >sleep.sql
	two_variants 'script: sleep.sql'
	run_local
	assert_status 0
	assert_json '.slices_off | test("waits for about")'
	assert_equal "$(ask "SELECT value <= 10 FROM figures WHERE metric = 'tps'")" '1 1'

	run_local --slice 50ms
	assert_status 1
	assert_stderr_has 'too long for slices of 50 ms'
	assert_equal "$(ask 'SELECT count(*) FROM figures')" 0
}

@test "a wait is noticed although the client has fewer CPUs than the server" {
	[ "$(nproc)" -ge 2 ] || skip "this machine has one CPU"
	cat >half.sql <<-'END'
		DO 'BEGIN WHILE clock_timestamp() < now() + ''70ms'' LOOP END LOOP; END';
		SELECT pg_sleep(0.03);
	END
	two_variants 'script: half.sql'
	first_cpu=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
	run_local --slice 50ms --set workloads.w.clients=2 --set "client_cpus=$first_cpu"
	assert_status 1
	assert_stderr_has 'too long for slices of 50 ms'
}

@test "neither Ctrl-C nor kill -9 leaves a stopped process behind" {
	two_variants ''
	for signal in INT KILL; do
		start_campaign --local --matrix m.yaml --out "$signal" --duration 10min
		await 120 one_is_stopped
		kill -s $signal "$campaign"
		await_campaign
		await 60 none_is_left
		labrun clean
	done
}

@test "the servers of a round share their addresses, and the next round draws new ones" {
	setarch -R true || skip "this machine forbids a program to choose its addresses"
	two_variants "before: 'grep -m 1 libc /proc/\$LABRUN_SERVER_PID/maps | cut -d - -f 1'"
	run_local --rounds 2
	assert_status 0
	assert_equal "$(cat out/trials/*/commands-1/before* | uniq -c | awk '{ print $1 }' | xargs)" '2 2'
}
