#!/usr/bin/env bats
# Real boots: NUMA nodes and the segment's place on them, and the machine under the VM.

load ../helpers

teardown() {
	end_campaign
}

# of VARIANT FILTER: the filter is true of that variant's trial.
of() {
	assert_json ".trials[] | select(.variant == \"$1\") | $2" report.json
}

# proves VARIANT SUBJECT OBSERVED
proves() {
	of "$1" "any(.checks[]; .subject == \"$2\" and .observed == \"$3\" and .passed)"
}

@test "the segment lies where numa says, in a VM that is built as vm says" {
	[ "$(nproc)" -ge 2 ] || skip "pinning two CPUs takes a controller with two"
	tiny_matrix m.yaml <<-'END'
		vm: {memory: 1GB, cpus: 2, numa_nodes: 2}
		postgres: {shared_buffers: 12.5%}
		factors:
		  case:
		    4k-spread:
		      numa: interleave
		      vm: {filesystem: xfs, disk_cache: directsync}
		    4k-bound:
		      numa: bind:1
		      postgres: {shared_memory_type: sysv}
		      vm: {pin: true}
		    2m-spread:
		      numa: interleave
		      cmdline: hugetlb-2m
		      postgres: {huge_pages: on, shared_memory_type: sysv}
		      sysv_hugetlb: true
		    2m-bound:
		      numa: bind:1
		      cmdline: hugetlb-2m
		      postgres: {huge_pages: on}
		      vm: {backing: 4kB}
		    2m-starved:
		      numa: bind:1
		      append: hugepages=100
		      postgres: {huge_pages: on}
	END
	run labrun --matrix m.yaml --out out
	assert_status 1
	labrun report out --format json >report.json || true
	assert_json '.good_trials == 4' report.json

	for pages in 4k 2m; do
		proves $pages-spread "segment policy" interleave:0-1
		of $pages-spread '.measurements[0].segment_pct_by_node | [.["0"], .["1"]] | min > 35'
		proves $pages-bound "segment policy" bind:1
		of $pages-bound '.measurements[0].segment_pct_by_node["1"] > 90'
	done
	of 2m-bound '.observed.machine.pools | test("^node 1: [0-9]+ pages of 2 MB$")'
	of 2m-spread '.observed.machine.pools | test("^node 0: .*; node 1: ")'
	# The pool is large enough, but half of it is on the other node.
	of 2m-starved '.reason | test("room on node 1 in 2 MB pages +at least .* 100 MB")'

	proves 4k-spread filesystem xfs
	proves 4k-bound filesystem ext4
	of 4k-spread '.observed.machine | .numa_layout == "node 0: CPUs 0; node 1: CPUs 1"
		and .cpus == "2" and .swap == "none" and .cpu_model and .backing and .pinned_to == null'
	of 4k-bound '.observed.machine.pinned_to | test("^[0-9]+[-,][0-9]+$")'
	of 2m-bound '.observed.machine.backing == "4 kB pages"'
	assert_json 'any(.warnings[]; test("backed the VM with 4 kB pages.*2m-bound"))' report.json
	grep -q "<dt>segment of 2m-bound</dt><dd>node 1: 100%" out/report.html
}

@test "a pin or a backing that the controller cannot give is refused before any boot" {
	tiny_matrix m.yaml <<<'factors: {run: {a: {}}}'
	run labrun --matrix m.yaml --out out --set vm.pin=1022-1023
	assert_status 3
	assert_output_has "a pins 2 CPUs to 1022-1023, but labrun may use only CPUs"

	if grep -qsvx 0 /sys/kernel/mm/hugepages/hugepages-1048576kB/free_hugepages; then
		skip "this machine has 1 GB pages to give"
	fi
	run labrun --matrix m.yaml --out out --set vm.backing=1GB --set vm.memory=1GB
	assert_status 3
	assert_output_has "takes 1 page of 1 GB, and this machine has 0 free"
	[ ! -e out ]
}
