#!/usr/bin/env bats
# Real boots that go wrong.
# shellcheck disable=SC2016,SC2154 # $ for the guest's shell; the helpers set campaign

load ../helpers

teardown() {
	end_campaign
}

@test "a panic, no memory and a server that will not start each fail one trial, with the cause" {
	cat >m.yaml <<-'END'
		rounds: 1
		vm: {memory: 640MB}
		workloads:
		  read:
		    scale: 1
		    clients: 1
		    warmup: 0s
		    duration: 10min
		    during: |
		      sleep 1
		      [ $LABRUN_VARIANT != panics ] || echo c >/proc/sysrq-trigger
		      echo 1000 >/proc/$(head -n 1 $PGDATA/postmaster.pid)/oom_score_adj
		      tail /dev/zero
		factors:
		  fault:
		    unbootable: {append: initcall_blacklist=populate_rootfs panic=0}
		    panics: {}
		    starves: {}
		    refuses: {sysctl: {kernel.shmmax: 1000000}, postgres: {shared_memory_type: sysv}}
	END
	run --separate-stderr labrun --matrix m.yaml --retries 0 --out out --format json
	assert_status 1
	output=$(jq '.trials | map({(.variant): .reason}) | add' <<<"$output")
	assert_json '.unbootable | startswith("the VM\u0027s kernel panicked") and contains("Kernel panic")'
	assert_json '.panics | test("^while measuring: .* panicked") and contains("sysrq triggered crash")'
	assert_json '.starves | startswith("the target ran out of memory") and contains("Killed process")'
	assert_json '.refuses | startswith("PostgreSQL did not start") and contains("shared memory segment")'
	grep -aq 'Call Trace' out/trials/*-panics/console.log
}

@test "resume ends the VM that its campaign left, and no other" {
	tiny_matrix m.yaml <<<'factors: {run: {a: {}}}'
	local vms=() campaigns=()
	for name in mine theirs; do
		start_campaign --matrix m.yaml --seed 1 --duration 5s --out $name --if-busy share
		await 900 grep -q 'checking the kernel' log
		kill -STOP "$campaign"
		campaigns+=("$campaign")
		vms+=("$(pgrep --parent "$campaign" qemu)")
		rm log
	done
	kill -KILL "${campaigns[@]}"
	wait "${campaigns[@]}" || true

	run labrun resume mine
	assert_status 0
	assert_output_has '1 other killed run may have left a VM'
	run ! is_running "${vms[0]}"
	is_running "${vms[1]}"
	labrun clean
	run ! is_running "${vms[1]}"
}

@test "a killed QEMU costs one attempt" {
	tiny_matrix m.yaml <<<'factors: {run: {a: {}}}'
	start_campaign --matrix m.yaml --duration 5s --out out --format json
	await 900 grep -q measuring log
	kill -KILL "$(campaign_vm)"
	await_campaign
	assert_status 0
	assert_json '[.trials[].status] == ["failed", "ok"]
		and (.trials[0].reason | test("^while .*: QEMU ended"))' report
}
