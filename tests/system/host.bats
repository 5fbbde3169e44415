#!/usr/bin/env bats
# One boot of a rehearsal host. Campaigns on it take several boots, and so are in tests/long.
# shellcheck disable=SC2016 # backquotes in messages

load ../helpers
load ../hosts

setup_file() {
	start_rig bios
}

teardown_file() {
	stop_rig
}

@test "check and --dry-run say what would work, and change nothing" {
	run --separate-stderr labrun host check rig --format json
	assert_status 0
	assert_json '.checks | map({(.name): .detail}) | add | (.boot | test("GRUB under BIOS"))
		and (.hardware | test("emulated")) and (.power | test("has this host.s UUID"))'

	run --separate-stderr labrun --host rig --dry-run --format json
	assert_status 0
	assert_json '.matrix == "default" and .trials == 24 and (.warnings[0] | test("`vm` are ignored"))'

	set_host_key system image
	run --separate-stderr labrun host check rig --format json
	assert_status 0
	assert_json '[.checks[] | select(.name | startswith("image")).detail] == ["/ (ext4 on /dev/vda3)",
		"10.0.2.15/24 by DHCP on ens3", "root on port 22, with the host\u0027s own keys"]'
	assert_restored
}
