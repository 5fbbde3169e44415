#!/usr/bin/env bats
# The image under Secure Boot, whose shim trusts the key that signs Debian's kernels.

load ../helpers
load ../hosts

setup_file() {
	REHEARSAL_KIND=secure RIG_SYSTEM=image start_rig uefi
}

teardown_file() {
	stop_rig
}

@test "the image's kernel is signed, and runs a trial under lockdown" {
	set_host_key boot_timeout 12min
	sed -i '/^console:/d' lab/hosts/rig.yaml
	tiny_matrix m.yaml <<<'factors: {pages: {2m: {cmdline: hugetlb-2m, postgres: {huge_pages: on}}}}'
	run --separate-stderr labrun --host rig --matrix m.yaml --out out --format json
	assert_status 0
	assert_json '.trials[0].observed | .page_size_kb == 2048 and .image_sha256 != null'
	grep -q 'Secure boot enabled' out/trials/*/console.log
	assert_restored
}
