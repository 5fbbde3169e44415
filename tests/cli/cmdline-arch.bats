#!/usr/bin/env bats
# `cmdline check` for each architecture and size of base pages.

load ../helpers

check() {
	run labrun cmdline check - "${@:2}" <<<"$1"
}

@test "a size of another architecture is a mistake that says where it exists" {
	check 'hugepagesz=512M hugepages=3' --arch amd64
	assert_status 1
	assert_output_has 'on arm64 with 64 kB base pages, but not on x86-64'
	assert_output_has 'write 2M or 1G'
}

@test "each size of base pages has its own pools and default" {
	check 'hugepages=3' --arch arm64 --base-page 4kB --format json
	assert_json '.pools == {"64": 0, "2048": 3, "32768": 0, "1048576": 0} and .notes == []'
	check 'hugepages=3' --arch arm64 --base-page 16k --format json
	assert_json '.pools == {"2048": 0, "32768": 3, "1048576": 0} and .default_page_size_kb == 32768'
	check 'hugepages=3' --arch arm64 --base-page 64KB --format json
	assert_json '.pools == {"2048": 0, "524288": 3, "16777216": 0} and .architecture == "arm64"'
}

@test "without --base-page, a size that some arm64 kernel has is no mistake" {
	check 'hugepagesz=512M hugepages=3' --arch arm64
	assert_status 0
	assert_output_has 'all of this holds for arm64 with 64 kB base pages'
	check 'hugepagesz=512M hugepages=3' --arch arm64 --base-page 16kB
	assert_status 1
	assert_output_has 'write 2M, 32M or 1G'
}

@test "the sizes of THP follow the base page" {
	check 'thp_anon=16K:always thp_anon=2M:never' --arch amd64 --format json
	assert_json '.thp_anon == "16K:always;2M:never" and .problems == []'
	check 'thp_anon=16K:always' --arch arm64 --base-page 16kB
	assert_output_has 'powers of two from 64K to 32M'
	for wrong in 32M:always 64K-16K:always 48K:always 64K:ALWAYS '64K:always;'; do
		check "thp_anon=$wrong" --arch amd64
		assert_status 1
	done
}

@test "a cmdline that versions of Linux read differently is a mistake" {
	six='hugepages=0 default_hugepagesz=1G hugepagesz=1G hugepages=1 hugepagesz=2M hugepages=8'
	check "$six" --arch amd64
	assert_status 1
	assert_output_has 'hugepages=8 is ignored from Linux 6.15 on'
	check "$six" --arch arm64
	assert_status 0
	check 'hugepages=2 hugepagesz=1G hugepages=1 default_hugepagesz=1G' --arch amd64
	assert_status 1
	assert_output_has 'before Linux 6.15, the two may be added up'
}

@test "hugetlb_cma is pointed out beside a count of the largest pages" {
	check 'hugetlb_cma=2G hugepagesz=1G hugepages=1' --arch amd64
	assert_status 0
	assert_output_has 'reserves nothing at boot beside hugetlb_cma=2G'
}

@test "an unknown architecture or base page is refused with the choices" {
	check quiet --arch riscv64
	assert_status 2
	assert_output_has 'amd64 or arm64'
	check quiet --arch arm64 --base-page 8kB
	assert_status 2
	assert_output_has '4kB, 16kB or 64kB'
	check quiet --arch amd64 --base-page 16kB
	assert_status 2
	assert_output_has 'add --arch arm64'
}
