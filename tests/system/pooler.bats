#!/usr/bin/env bats
# A real pgbouncer between pgbench and a real server.
# shellcheck disable=SC2154 # helpers set variables

load ../local

# pooled_matrix WORKLOAD_KEYS PGBOUNCER_KEYS
pooled_matrix() {
	cat >m.yaml <<-END
		rounds: 1
		pgbouncer: {$2}
		x-short: &short {scale: 1, clients: 6, warmup: 0s, duration: 1s}
		workloads: {w: {<<: *short, $1}}
		factors: {route: {direct: {}, pooled: {pooler: pgbouncer}}}
	END
}

pooler_is_up() {
	grep -qs 'login attempt' out/trials/*/pgbouncer-1.log
}

# pgbouncer's log names its process in each line.
pooler_id() {
	sed -n '1s/^[^[]*\[\([0-9]*\)\].*/\1/p' out/trials/*/pgbouncer-1.log
}

pooler_has_ended() {
	! is_running "$1"
}

is_paused() {
	grep -q '^State:.T' "/proc/$1/status"
}

@test "clients share the pool's connections, and the report says so" {
	pooled_matrix 'warmup: 1s' 'pool_mode: transaction, default_pool_size: 2, query_wait_timeout: 30.50'
	run_local --set postgres.log_connections=on
	assert_status 0
	assert_equal "$(grep -c 'application_name=pgbench' out/trials/*-pooled/server-1.log)" 0
	assert_equal "$(grep -c 'new connection to server' out/trials/*-pooled/pgbouncer-1.log)" 2
	assert_equal "$(ask "SELECT observed FROM checks WHERE passed AND subject IN
		('pgbouncer default_pool_size', 'mode of the clients'' pool') ORDER BY 1")" '2 transaction'
	assert_equal "$(ask "SELECT count(*) FROM figures WHERE metric = 'cpu_pooler_pct' AND value > 0")" 1
	assert_equal "$(ask "SELECT count(*) FROM figures WHERE metric = 'buffer_hit_pct'")" 2
	assert_equal "$(ask "SELECT count(*) FROM software WHERE name = 'pgbouncer'")" 1
	assert_equal "$(find out/trials/*-direct -name '*pgbouncer*')" ''
	pooler_has_ended "$(pooler_id)"
	run labrun report out
	[[ $(xargs -0 <<<"$output" | tr -s ' \n' ' ') =~ pgbouncer\ [0-9.]+\ in\ transaction\ mode\ \(route:\ pooled\) ]]
}

@test "a setting that pgbouncer refuses fails the variant with pgbouncer's words" {
	pooled_matrix '' 'pool_mood: calm'
	run_local --only pooled
	assert_json '.trials | length == 1 and (.[0].reason | test("did not start.*pool_mood"; "p"))'
}

@test "a pooler is private, pauses with its server, and ends with a labrun that is killed" {
	pooled_matrix 'duration: 10min' ''
	start_campaign --local --matrix m.yaml --out out --slice 200ms
	await 60 pooler_is_up
	pooler=$(pooler_id)
	await 60 is_paused "$pooler"
	await 60 grep -q '^State:.[RS]' "/proc/$pooler/status"

	for inode in $(readlink "/proc/$pooler/fd"/* | sed -n 's/^socket:\[\(.*\)\]/\1/p'); do
		run awk -v inode="$inode" '$10 == inode' /proc/net/tcp
		assert_equal "$output" ''
	done
	socket=$(sed -n 's/.*listening on unix://p' out/trials/*/pgbouncer-1.log)
	assert_equal "$(stat -c %a "${socket%/*}")" 700

	kill -KILL "$campaign"
	await_campaign
	await 60 pooler_has_ended "$pooler"
}

@test "a pooler that dies fails its trial, and is no crash of the server" {
	pooled_matrix 'duration: 10min' ''
	start_campaign --local --matrix m.yaml --out out --only pooled
	await 60 pooler_is_up
	kill -KILL "$(pooler_id)"
	await_campaign
	assert_output_has 'pgbouncer died'
	assert_equal "$(ask 'SELECT cause FROM trials')" other
}
