#!/usr/bin/env bats
# Campaigns on an arm64 rehearsal host, which has UEFI.
# shellcheck disable=SC2016,SC2154 # ` as text; the helpers set stderr

load ../helpers
load ../hosts

setup_file() {
	REHEARSAL_ARCH=arm64 RIG_SYSTEM=image start_rig uefi
}

teardown_file() {
	stop_rig
}

@test "a host file with the wrong architecture is refused before any change" {
	set_host_key architecture amd64
	assert_refused 3 'set `architecture: arm64`'
}

@test "the default matrix runs from the image on an arm64 host, and proves its pages" {
	set_host_key boot_timeout 10min
	on_rig test -d /sys/firmware/efi
	run --separate-stderr labrun --host rig --set image=debian13-arm64 --quick --rounds 1 \
		--out out --format json
	assert_status 0
	assert_json ".trials | length == 6 and all(.status == \"ok\"
		and .observed.image_sha256 == $(jq .image_sha256 out/images/debian13-arm64.lock))"
	assert_json '[.trials[].observed.page_size_kb] | sort == [4, 4, 2048, 2048, 1048576, 1048576]'
	assert_restored
}

@test "an arm64 host's own system runs the preload library, and slices" {
	set_host_key system own
	set_host_key boot_timeout 10min
	tiny_matrix m.yaml <<-'END'
		append: hugepages=64
		slice: 100ms
		postgres: {huge_pages: on, shared_buffers: 32MB}
		factors: {shm: {mmap: {}, sysv: {postgres: {shared_memory_type: sysv}, sysv_hugetlb: true}}}
	END
	run --separate-stderr labrun --host rig --matrix m.yaml --out out --format json
	assert_status 0
	assert_json '.slice_ms == 100 and
		(.trials | length == 2 and all(.status == "ok" and .observed.page_size_kb == 2048))'
	assert_restored
}
