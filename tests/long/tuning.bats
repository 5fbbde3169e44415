#!/usr/bin/env bats
# Real boots: kernel settings besides huge pages.

load ../helpers

@test "sysctl, sysfs, THP and a locked segment are proven; ignored parameters are caught" {
	tiny_matrix m.yaml <<-'END'
		vm: {memory: 1GB}
		factors:
		  kind:
		    tuned:
		      append: nokaslr mitigations=off sysctl.vm.dirty_ratio=7
		      sysctl: {vm.swappiness: 3}
		      sysfs: {kernel/mm/transparent_hugepage/shmem_enabled: always}
		      postgres: {shared_memory_type: sysv, wal_compression: on, work_mem: 8 MiB, application_name: "it's $(a) `b`"}
		      sysv_lock: true
		    ignored:
		      append: transparent_hugepage_shmem=always mitigatons=off numa_balancing=of sysctl.vm.swapiness=1
	END
	run --separate-stderr labrun --matrix m.yaml --out out --format json
	assert_status 1
	assert_json '.trials[] | select(.variant == "tuned") | .status == "ok"'
	assert_json '.trials[] | select(.variant == "ignored") | .reason | test("shmem +always +never")
		and test("mitigatons=off .* unknown") and test("numa_balancing=of .* rejects")
		and contains("vm/swapiness")'
}
