#!/usr/bin/env bats
# `cmdline check` against real kernels: before and after Linux 6.15 reworked its parser, and on arm64.

load ../helpers
load ../bare-kernel

# Prints cmdlines that all versions of Linux read alike, each after the memory that it needs.
list_common_cases() {
	cat <<-'END'
		1G hugepages=7 default_hugepagesz=2M hugepages=11 transparent_hugepage=madvise
		1G hugepages=7 hugepagesz=2M hugepages=11 default_hugepagesz=2M
		1G hugepages=7 default-hugepagesz=2048k hugepages=few transparent_hugepage=Never
		1G hugepages= hugepages=11
		1G hugepagesz=512M hugepages=1 hugepagesz=0x200000 hugepages=0:5,0:9,
		1G hugepagesz=1G hugepagesz=2M default_hugepagesz=1G hugepages=0:6M
		1G hugepages=7 sysctl.vm.nr_hugepages=13 -- hugepagesz=1G hugepages=1
		4G default_hugepagesz=1G hugepagesz=2M hugepages=21 hugepagesz=1G hugepages=1
	END
}

assert_common_cases() {
	while read -r memory cmdline; do
		assert_predicted "$memory" "$cmdline"
	done < <(list_common_cases)
}

# assert_disputed CMDLINE POOLS: labrun refuses it because versions differ, and this one has POOLS.
assert_disputed() {
	boot_kernel 6G "$1"
	assert_json ".pools == $2" booted.json
	run labrun cmdline check - --arch amd64 <<<"$1"
	assert_status 1
	assert_output_has 'Linux 6.15'
}

SIX_PARAMETERS='hugepages=0 default_hugepagesz=1G hugepagesz=1G hugepages=0 hugepagesz=2M hugepages=17'
TWO_COUNTS='hugepages=1 default_hugepagesz=1G hugepages=1'

@test "Linux 6.1 does with huge page parameters what labrun says" {
	fetch_kernel bookworm amd64 'linux-image-6\.1\.0-[0-9]+-cloud-amd64'
	assert_common_cases
	assert_disputed "$SIX_PARAMETERS" '{"2048": 17, "1048576": 0}'
	assert_disputed "$TWO_COUNTS" '{"2048": 0, "1048576": 2}'
}

@test "Linux 7 does with huge page parameters what labrun says" {
	fetch_kernel trixie-backports amd64 'linux-binary-7\.[0-9.]+\+deb13-cloud-amd64'
	assert_common_cases
	assert_disputed "$SIX_PARAMETERS" '{"2048": 0, "1048576": 0}'
	assert_disputed "$TWO_COUNTS" '{"2048": 0, "1048576": 1}'
	assert_predicted 1G 'thp_anon=16K-64KB,512k:always;2M:inherit thp_shmem=8K-2M:advise'
	assert_predicted 1G 'thp_anon=8K:always'
	assert_predicted 1G 'thp_anon=64K:always;'
}

@test "arm64 with 4 kB base pages has the pools that labrun says" {
	fetch_kernel trixie arm64 'linux-image-6\.12\.[0-9]+\+deb13-cloud-arm64'
	assert_predicted 3G 'hugepages=5 hugepagesz=64K hugepages=40 hugepagesz=32M hugepages=3 hugepagesz=1G hugepages=9' --base-page 4kB
	assert_json '.thp_kb == 2048' booted.json
	assert_predicted 4G 'hugepagesz=512M hugepages=1 default_hugepagesz=1G hugepages=9 thp_anon=32M:always' --base-page 4kB
	assert_predicted 6G 'hugepagesz=1G hugepages=9' --base-page 4kB
}

@test "arm64 with 16 kB base pages has the pools that labrun says" {
	fetch_kernel trixie arm64 'linux-image-6\.12\.[0-9]+\+deb13-arm64-16k'
	assert_predicted 4G 'hugepages=5 hugepagesz=2M hugepages=40 hugepagesz=1G hugepages=9 thp_anon=64K-32M:always' --base-page 16kB
	assert_json '.thp_kb == 32768' booted.json
	assert_predicted 1G 'hugepagesz=64K hugepages=40 default_hugepagesz=2M hugepages=6 thp_anon=32K:always' --base-page 16kB
}
