#!/usr/bin/env bats
# Real boots: what a variant names is what it ran on, or else it has no number.

load ../helpers

@test "1 GB pages are proven, for mmap and for sysv" {
	run --separate-stderr labrun --matrix default --only 1g/mmap --only 1g/sysv --rounds 1 \
		--set workloads.read.scale=1 --set workloads.read.clients=2 --duration 1s \
		--out out --format json
	assert_status 0
	assert_json '[.trials[] | [.variant, .status, .observed.shm_type, .observed.page_size_kb]] | sort
		== [["1g/mmap", "ok", "mmap", 1048576], ["1g/sysv", "ok", "sysv", 1048576]]'
	assert_json 'all(.trials[]; .observed.thp == "never" and .measurements[0].tps > 0
		and (.observed.cmdline | contains("hugepagesz=1G hugepages=1 ")))'
	assert_json '[.trials[].boot_id] | unique | length == 2'
	assert_json '(.accelerator == "emulated") == any(.warnings[]; contains("hardware"))'
}

@test "sysv on 2 MB pages is proven, in a pool sized from the whole segment, at random addresses" {
	tiny_matrix m.yaml <<-'END'
		cmdline: hugetlb-2m
		postgres: {shared_buffers: 64MB, max_connections: 1000}
		factors:
		  shm:
		    sysv: {postgres: {shared_memory_type: sysv, huge_pages: on}, sysv_hugetlb: true}
	END
	# shellcheck disable=SC2016 # for the guest's shell
	run --separate-stderr labrun --matrix m.yaml --out out --format json \
		--set 'workloads.read.after=cat /proc/$LABRUN_SERVER_PID/personality'
	assert_status 0
	assert_equal "$(cat out/trials/*/*/after.log)" 00000000
	assert_json '.trials[0].observed | .shm_type == "sysv" and .page_size_kb == 2048'
	# The buffers are 32 pages; the tables for 1000 connections take more than 15 beside them.
	assert_json '.trials[0].observed.cmdline | capture("hugepages=(?<n>[0-9]+)").n | tonumber > 47'
	assert_json 'any(.warnings[]; contains("stock PostgreSQL"))'
}

@test "a silent fallback fails its own trial, and the campaign goes on" {
	tiny_matrix m.yaml <<-'END'
		factors:
		  pages:
		    4k: {}
		    # The pool has 1 GB pages, but the server asks for the default size.
		    1g: {cmdline: hugetlb-1g, postgres: {huge_pages: try}}
	END
	run --separate-stderr labrun --matrix m.yaml --out out --format json
	assert_status 1
	assert_json '[.trials[] | [.variant, .status]] | sort == [["1g", "failed"], ["4k", "ok"]]'
	assert_json '.trials[] | select(.variant == "1g") | .observed.page_size_kb == 4
		and (.reason | test("segment page size +2 MB +4 kB")) and all(.measurements[]; .tps == null)'
	assert_json 'all(.comparisons[]; .n == 0 and .effect_pct == null)'
	grep -q 'ready to accept connections' out/trials/*-1g/server-1.log
	[ -s "$(echo out/trials/*-1g/console.log)" ]

	run labrun report out
	assert_status 1
	assert_output_has 'segment page size'
}

@test "a setting that the server refuses stops the campaign before its first trial" {
	tiny_matrix m.yaml <<-'END'
		factors:
		  memory:
		    unheard-of: {postgres: {memory_for_work: 8MB}}
	END
	run labrun --matrix m.yaml --out out
	assert_status 2
	assert_output_has 'm.yaml:5:'
	assert_output_has 'the server of unheard-of lacks this setting: memory_for_work'
	[ ! -e out ]
}
