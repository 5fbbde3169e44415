#!/usr/bin/env bats
# A second VM that makes the load.
# shellcheck disable=SC2154,SC2016 # helpers set variables; inner shells expand

load ../helpers

teardown() {
	end_campaign
}

# The journal names each VM's process, and the client's is the later one.
vm_ids() {
	jq --raw-output 'select(.undo != "folder").path' "$XDG_STATE_HOME"/labrun/undo/*/*.jsonl |
		xargs -n 1 awk 1
}

# Prints the address and port of each TCP socket on which the process listens, as /proc has them.
listening() {
	readlink "/proc/$1/fd"/* | sed -n 's/^socket:\[\(.*\)\]/\1/p' |
		awk 'NR == FNR { own[$1]; next } $4 == "0A" && $10 in own { print $2 }' - /proc/net/tcp*
}

@test "the client runs in its own VM, whose loss is retried and is not the server's fault" {
	cat >from.sql <<-'END'
		SELECT 1 / (inet_client_addr() = '10.0.3.2')::int;
	END
	cat >m.yaml <<-'END'
		rounds: 1
		vm: {memory: 1GB, cpus: 2, client: {cpus: 1, memory: 700MB}}
		workloads:
		  w:
		    script: from.sql
		    scale: 1
		    clients: 2
		    warmup: 0s
		    duration: 5s
		    after: |
		      ip route >routes
		      ! PGPASSWORD=guess psql -h 10.0.3.1 -c 'SELECT 1' 2>refusal
		factors: {run: {a: {}}}
	END
	start_campaign --matrix m.yaml --out out --format json
	await 600 grep -q 'measuring' log
	read -r server client < <(vm_ids 2>/dev/null | tail -n 2 | xargs)
	# Each VM's only port on the controller is that of its sshd.
	assert_equal "$({ listening "$server" && listening "$client"; } | cut -d : -f 1 | xargs)" \
		'0100007F 0100007F'
	kill -KILL "$client"
	await_campaign
	assert_status 0
	assert_json '[.trials[].cause] == ["client_lost", null]' report
	assert_json '.trials[1].observed.machine.client == "in a second VM with 1 CPU and 700 MB, over TCP"' report
	assert_equal "$(sqlite3 out/results.sqlite "SELECT count(*) FROM figures WHERE value > 0 AND
		metric IN ('cpu_us_per_tx', 'cpu_busy_pct', 'client_busy_pct', 'cpu_pgbench_pct')")" 4
	assert_equal "$(sqlite3 out/results.sqlite 'SELECT cpus, threads FROM measurements' | tail -n 1)" '2|1'
	grep -q 'no pg_hba.conf entry' out/trials/001.2-a/commands-1/refusal
	assert_equal "$(cut -d ' ' -f 1 out/trials/001.2-a/commands-1/routes | xargs)" '10.0.2.0/24 10.0.3.0/30'
}

@test "a pooler serves a client beside it, and one in another VM" {
	tiny_matrix m.yaml <<-'END'
		vm: {memory: 1GB}
		pooler: pgbouncer
		pgbouncer: {pool_mode: transaction, default_pool_size: 1}
		factors: {client: {beside: {}, apart: {vm: {client: {cpus: 1}}}}}
	END
	run --separate-stderr labrun --matrix m.yaml --out out --format json
	assert_status 0
	assert_json '[.trials[] | select(.status == "ok").observed.machine.client | test("transaction mode")] == [true, true]'
}
