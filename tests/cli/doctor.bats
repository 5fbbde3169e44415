#!/usr/bin/env bats
# labrun doctor

load ../helpers

@test "the exit code agrees with the checks, and all that is not ok has a fix" {
	run --separate-stderr labrun doctor --format json
	assert_json '.schema == 1 and (.accelerator | IN("kvm", "emulated"))'
	assert_json '.ready == all(.checks[]; .status != "lacking")'
	assert_json 'all(.checks[]; (.status == "ok") == (.fix == null))'
	assert_status "$(jq 'if .ready then 0 else 3 end' <<<"$output")"
}

@test "a missing program is named with its package" {
	run env PATH="$PWD" "$(command -v labrun)" doctor
	assert_status 3
	assert_output_has "apt-get install qemu-utils"
	assert_output_has "not ready"
}

@test "a cache that cannot be written is a lack" {
	touch file
	run env XDG_CACHE_HOME="$PWD/file" labrun doctor
	assert_status 3
	assert_output_has "cannot write to $PWD/file/labrun"
}
