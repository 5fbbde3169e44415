#!/usr/bin/env bats
# The image on a host that is unlike it: systemd-boot, dracut, a root on LVM, and a static address on
# a VLAN on a bond, behind a jump host.

load ../helpers
load ../hosts

setup_file() {
	REHEARSAL_KIND=lvm RIG_SYSTEM=image start_rig uefi
}

teardown_file() {
	stop_rig
}

@test "the image takes over the host's volume and network, and arms the next boot itself" {
	set_host_key boot_timeout 12min
	run --separate-stderr labrun host check rig --format json
	assert_json '.checks | map({(.name): .detail}) | add
		| (.["image\u0027s disks"] | contains("/dev/mapper/rehearsal-root"))
		and .["image\u0027s network"] == "10.0.3.1/30 on lab"'

	tiny_matrix m.yaml <<<'factors: {pages: {2m: {cmdline: hugetlb-2m, postgres: {huge_pages: on}}}}'
	run --separate-stderr labrun --host rig --matrix m.yaml --out out --format json
	assert_status 0
	assert_json '.trials[0].observed | .page_size_kb == 2048 and .image_sha256 != null'
	assert_restored
}
