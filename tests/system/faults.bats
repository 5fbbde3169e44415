#!/usr/bin/env bats
# Faults that need no boot, each caused for real through --local.
# shellcheck disable=SC2016,SC2154 # $ for the target's shell; the helpers set campaign and stderr

load ../local

# crashing_workload CONDITION: a backend dies in each measurement in which the condition holds.
crashing_workload() {
	cat >crash.sh <<-END
		$1 || exit 0
		until kill -SEGV \$(psql -Atc "SELECT pid FROM pg_stat_activity
			WHERE application_name = 'pgbench' AND query LIKE '%WHERE aid%'"); do sleep 0.1; done
	END
	one_workload "scale: 1, transactions: 2000, rate: 1000, during: 'sh $PWD/crash.sh'"
}

# on_small_disk SCRIPT: runs it with 32 MB of tmpfs at ./disk, which no other process sees.
on_small_disk() {
	local as_user=()
	[ "$(id -u)" -eq 0 ] || as_user=(--map-current-user --keep-caps)
	mkdir disk
	run unshare "${as_user[@]}" --mount sh -ec "mount -t tmpfs -o size=32m none disk; $1"
}

# A command that runs $1 in the second trial only.
in_second_trial() {
	echo "echo >>$PWD/count; [ \$(wc -l <$PWD/count) != 2 ] || $1"
}

has_ended() {
	! is_running "$1"
}

start_endless_campaign() {
	one_workload "scale: 1, before: 'until [ -e $PWD/go ]; do sleep 0.1; done'"
	start_campaign --local --matrix m.yaml --out first
	await 120 grep -q 'commands' log
}

@test "a crash of PostgreSQL is tried again, and the report does not hide it" {
	crashing_workload "mkdir $PWD/once"
	run_local
	assert_status 0
	assert_json '[.trials[] | [.attempt, .status]] == [[1, "failed"], [2, "ok"]]'
	assert_json '.trials[0].reason | startswith("while measuring: PostgreSQL crashed")
		and contains("terminated by signal 11")'
	assert_json 'any(.warnings[]; startswith("1 trial of a succeeded only when tried again"))'
	grep -q 'Segmentation fault' out/trials/001-a/server-1.log
	[ -s out/trials/001.2-a/pgbench-1.log ]
}

@test "retries are bounded, and a check that says no gets none" {
	crashing_workload true
	run_local --retries 2
	assert_status 1
	assert_json '[.trials[] | [.attempt, .status]] == [[1, "failed"], [2, "failed"], [3, "failed"]]'

	echo 'SELECT 1 / 0;' >abort.sql
	one_workload 'scale: 1, script: abort.sql'
	run_local
	assert_status 1
	assert_json '.trials | length == 1 and (.[0].reason | contains("division by zero"))'
}

@test "a retry that is due outlasts a signal" {
	crashing_workload "{ mkdir $PWD/once && until [ -e $PWD/locked ]; do sleep 0.1; done; }"
	start_campaign --local --matrix m.yaml --out out
	await 120 [ -e once ]
	# The lock holds labrun between the failed attempt and the next.
	printf '%s\n' 'BEGIN IMMEDIATE;' '.shell touch locked; while [ -e locked ]; do sleep 0.1; done' |
		timeout 120 sqlite3 out/results.sqlite 3>&- &
	await 60 grep -q 'holds a transaction' log
	kill -STOP "$campaign"
	rm locked
	wait $!
	kill -TERM "$campaign"
	kill -CONT "$campaign"
	await_campaign
	assert_status 143

	run --separate-stderr labrun resume out --format json
	assert_status 0
	assert_json '[.trials[].status] | .[-2:] == ["interrupted", "ok"]'
}

@test "a full disk stops the campaign, which goes on once there is room" {
	one_workload "scale: 1, after: '$(in_second_trial "cat /dev/zero >$PWD/disk/filler || true")'"
	on_small_disk '
		labrun --local --matrix m.yaml --rounds 3 --out disk/out || echo "exit code $?"
		rm disk/filler
		labrun resume disk/out --format json >resumed'
	assert_status 0
	assert_output_has 'exit code 3'
	assert_output_has 'is full'
	assert_output_has 'labrun resume disk/out'
	assert_json '[.trials[] | [.round, .status]]
		== [[1, "ok"], [2, "interrupted"], [2, "ok"], [3, "ok"]]' resumed
}

@test "so does a folder that turns read-only" {
	one_workload "scale: 1, before: '$(in_second_trial "mount -o bind,ro $PWD/disk $PWD/disk")'"
	on_small_disk '
		labrun --local --matrix m.yaml --rounds 3 --out disk/out || echo "exit code $?"
		labrun report disk/out --format json >partial || true'
	assert_output_has 'exit code 3'
	assert_output_has 'Read-only file system'
	assert_json '[.trials[].status] == ["ok"]' partial
}

@test "a full /dev/shm is no full disk, and costs only its trial" {
	one_workload "scale: 1, before: 'sh $PWD/join.sh'"
	cat >join.sh <<-'END'
		cat /dev/zero >/dev/shm/filler 2>/dev/null
		psql -c 'SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0;
			SET parallel_tuple_cost = 0; SET enable_mergejoin = off; SET enable_indexscan = off;
			SELECT count(*) FROM pgbench_accounts JOIN pgbench_accounts b USING (aid)'
	END
	on_small_disk '
		mount --bind disk /dev/shm
		labrun --local --matrix m.yaml --format json >report || echo "exit code $?"'
	assert_output_has 'exit code 1'
	assert_json '.trials[0] | .status == "failed"
		and (.reason | test("shared memory segment .* No space left on device"))' report
}

@test "a closed terminal cleans up, and the report says how to go on" {
	one_workload "scale: 1, before: '$(in_second_trial "exec sleep 600")'"
	script --quiet --command 'labrun --local --matrix m.yaml --rounds 2 --out out' /dev/null \
		</dev/null >log 3>&- &
	local terminal=$! server folder
	await 120 [ -e out/trials/002-a/server-1.log ]
	run labrun report out --format json
	assert_json '[.trials[].status] == ["ok"]'

	server=$(campaign_vm)
	folder=$(campaign_folders | head -n 1)
	kill -KILL "$terminal"
	await 30 [ ! -e "$folder" ]
	run ! is_running "$server"
	run labrun report out --format json
	assert_json '[.trials[].status] == ["ok", "interrupted"]'
	assert_json 'any(.warnings[]; contains("labrun resume"))'
}

@test "a shutdown, which signals the server too, is no crash" {
	cat >watch.sh <<-END
		until psql -Atc "SELECT query FROM pg_stat_activity WHERE application_name = 'pgbench'" |
			grep -q 'WHERE aid'; do sleep 0.1; done
		touch $PWD/begun
	END
	one_workload "scale: 1, transactions: 60000, rate: 100, during: 'sh $PWD/watch.sh'"
	start_campaign --local --matrix m.yaml --out out
	await 120 [ -e begun ]
	local server
	server=$(campaign_vm)
	kill -STOP "$campaign"
	kill -QUIT "$server"
	await 30 has_ended "$server"
	sleep 1 # for pgbench to notice
	kill -TERM "$campaign"
	kill -CONT "$campaign"
	await_campaign
	assert_status 143
	assert_equal "$(ask 'SELECT status, reason FROM trials')" 'interrupted|interrupted'
}

@test "a second campaign waits for the first, or refuses" {
	start_endless_campaign
	run labrun --local --matrix m.yaml --out second --if-busy refuse
	assert_status 3
	assert_output_has "(process $campaign)"

	labrun --local --matrix m.yaml --out second --format json >second.json 2>second.log 3>&- &
	await 60 grep -q 'waiting for another campaign' second.log
	[ ! -e second ]
	touch go
	wait $!
	await_campaign
	assert_status 0
	assert_output_lacks 'Another campaign'
	assert_json 'all(.warnings[]; startswith("Another campaign") | not)' second.json
}

@test "a campaign refuses a script that changed while it waited" {
	start_endless_campaign
	echo 'SELECT 1;' >mine.sql
	labrun --local --matrix m.yaml --set workloads.w.script=mine.sql --out second 2>second.log 3>&- &
	await 60 grep -q 'waiting for another campaign' second.log
	echo 'SELECT 2;' >mine.sql
	touch go
	status=0
	wait $! || status=$?
	assert_status 2
	grep -q 'mine.sql has changed while this campaign waited' second.log
	[ ! -e second ]
}

@test "told to share, two campaigns do not collide, and both reports warn" {
	# They meet before their measurements, and again after them.
	echo "mktemp -p $PWD/met; until [ \$(ls $PWD/met | wc -l) -ge \$1 ]; do sleep 0.1; done" >meet.sh
	one_workload "scale: 1, before: 'sh $PWD/meet.sh 2', after: 'sh $PWD/meet.sh 4'"
	mkdir met
	start_campaign --local --matrix m.yaml --if-busy share
	run labrun --local --matrix m.yaml --if-busy share
	assert_status 0
	assert_output_has 'Another campaign ran on the controller during 1 trial'
	await_campaign
	assert_status 0
	assert_output_has 'Another campaign ran on the controller during 1 trial'
	assert_equal "$(find results -name results.sqlite | wc -l)" 2
}
