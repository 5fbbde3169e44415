#!/usr/bin/env bats
# What lies around a VM's server: the controller's cache, other shared memory, modules.

load ../helpers

@test "cold data is not in the controller's cache, and THP is proven beside a full tmpfs" {
	cat >m.yaml <<-'END'
		rounds: 1
		vm: {memory: 1GB}
		workloads:
		  read: {scale: 1, clients: 1, transactions: 20, cache: cold, repeats: 2,
		    before: dd if=/dev/zero of=/dev/shm/other bs=1M count=64}
		factors:
		  thp:
		    shmem:
		      append: printk.time=1
		      postgres: {jit: on}
		      sysfs: {kernel/mm/transparent_hugepage/shmem_enabled: always}
		    typo: {append: printk.tine=1}
	END
	run --separate-stderr labrun --matrix m.yaml --out out --format json
	assert_status 1
	assert_json '.trials[] | select(.variant == "shmem") | .status == "ok"
		and ([.checks[] | select(.subject | contains("controller"))] | length == 2)
		and any(.checks[]; .subject == "segment on THP" and .observed == "yes")'
	assert_json '.trials[] | select(.variant == "typo") | .reason | contains("which has time")'
}
