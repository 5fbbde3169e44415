#!/usr/bin/env bats
# Faults that only a deadline ends.
# shellcheck disable=SC2016,SC2154 # $ for the target's shell; the helpers set campaign

load ../local

@test "a VM that hangs at boot, and one that hangs in mid-run, each cost one attempt" {
	tiny_matrix m.yaml <<<'factors: {run: {a: {vm: {memory: 1GB}}}}'
	start_campaign --matrix m.yaml --duration 5s --retries 2 --out out --format json
	await 900 grep -q 'trial 1 of 1, a: booting' log
	await 60 pgrep --parent "$campaign" qemu
	sleep 1
	kill -STOP "$(campaign_vm)"
	await 300 grep -q measuring log
	kill -STOP "$(campaign_vm)"
	await_campaign
	assert_status 0
	assert_json '.trials | map(.status) == ["failed", "failed", "ok"]
		and (.[0].reason | test("^gave up on the VM.s boot"))
		and (.[1].reason | test("^while measuring: the VM still runs, but no longer answers"))' report
}

@test "a run by count ends when no transaction finishes any more" {
	echo 'SELECT pg_sleep(86400);' >stuck.sql
	one_workload 'scale: 1, script: stuck.sql, transactions: 1000000'
	run_local --retries 0
	assert_status 1
	assert_json '.trials[0].reason | startswith("gave up on pgbench, which finished no transaction")'
	grep -q '^progress: .* 0.0 tps' out/trials/*/pgbench-1.log
}
