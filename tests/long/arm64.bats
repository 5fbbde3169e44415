#!/usr/bin/env bats
# An arm64 image and its VMs. On x86-64 both are emulated, and each build takes many minutes.
# shellcheck disable=SC2154 # bats's `run` sets stderr

load ../helpers

teardown() {
	end_campaign
}

binfmt_state() {
	grep binfmt_misc /proc/mounts || true
	ls /proc/sys/fs/binfmt_misc
}

@test "an arm64 image is locked, comes out the same again, and needs no binfmt" {
	binfmt_state >before
	labrun image build debian13-arm64 --out first
	local lock=first/debian13-arm64.lock.json
	assert_json '.architecture == "arm64" and (.kernel_release | endswith("-cloud-arm64"))
		and ([.packages[].architecture] | unique == ["all", "arm64"])' $lock

	run --separate-stderr labrun image build debian13-arm64 --locked $lock --rebuild --format json
	assert_status 0
	assert_stderr_has 'built the image'
	cmp first/debian13-arm64.qcow2 "$(jq --raw-output .image <<<"$output")"
	cmp first/debian13-arm64.initramfs "$(jq --raw-output .initramfs <<<"$output")"
	binfmt_state | diff before -
}

@test "the default matrix boots on arm64 and proves its pages" {
	run --separate-stderr labrun --matrix default --set image=debian13-arm64 --quick --rounds 1 \
		--out out --format json
	assert_status 0
	assert_json '.trials | all(.status == "ok" and .observed.machine.architecture == "arm64")'
	assert_json '.trials | map({(.variant): .observed.page_size_kb}) | add == {"4k/mmap": 4,
		"4k/sysv": 4, "2m/mmap": 2048, "2m/sysv": 2048, "1g/mmap": 1048576, "1g/sysv": 1048576}'
}

@test "arm64 VMs take turns in slices, have NUMA nodes, and get fresh data without a boot" {
	cat >m.yaml <<-'END'
		image: debian13-arm64
		rounds: 1
		slice: 500ms
		postgres: {synchronous_commit: off} # a wait for the disk would be too long for slices
		vm: {memory: 2GB, numa_nodes: 2}
		workloads: {write: {script: simple-update, scale: 1, clients: [1, 2], warmup: 0s, duration: 3s}}
		factors: {node: {any: {}, second: {numa: 'bind:1'}}}
	END
	run --separate-stderr labrun --matrix m.yaml --out out --format json
	assert_status 0
	assert_json '.slice_ms == 500 and (.trials | length == 2 and
		all(.status == "ok" and (.measurements | length == 2)))'
}
