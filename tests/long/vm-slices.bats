#!/usr/bin/env bats
# VMs that take turns.

load ../helpers
load ../slices

teardown() {
	end_campaign
}

@test "two VMs with different kernel parameters take turns, and no pause counts in their figures" {
	logging_matrix 200ms
	sed -i 's/b: {}/b: {cmdline: hugetlb-2m, postgres: {huge_pages: on}}/' m.yaml
	run --separate-stderr labrun --matrix m.yaml --set vm.memory=1GB --out out --format json
	assert_status 0
	assert_json '.slice_ms == 200 and ([.trials[].observed.page_size_kb] | sort) == [4, 2048]'
	assert_json '[.trials[].boot_id] | unique | length == 2'
	assert_no_pause_was_counted
	# Had the two run at once, each would have only half of its 3 s as its share of the round.
	assert_json 'all(.trials[]; .phase_seconds.measuring >= 3)'
}
