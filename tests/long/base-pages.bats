#!/usr/bin/env bats
# arm64 kernels with base pages of 4 kB and 16 kB, in real boots.

load ../helpers

# assert_pages VARIANT BASE_KB SEGMENT_KB: what all of the variant's trials observed.
assert_pages() {
	assert_json "[.trials[] | select(.variant == \"$1\").observed | [.base_page_kb, .page_size_kb]] |
		unique == [[$2, $3]]"
}

@test "the matrix base-pages proves each kernel's base pages and default huge pages" {
	run --separate-stderr labrun --matrix base-pages --quick --out out --format json
	assert_status 0
	assert_pages 4k/none 4 4
	assert_pages 4k/huge 4 2048
	assert_pages 16k/none 16 16
	assert_pages 16k/huge 16 32768
	assert_json '[.factor_effects[].factor] | unique == ["base", "pool"]'

	run labrun report out
	assert_output_has 'base page size: 4 kB (base: 4k); 16 kB (base: 16k)'
}

@test "over base pages of 16 kB, the preloaded library gets THP of 32 MB and a pool of 2 MB" {
	tiny_matrix m.yaml <<-END
		image: debian13-arm64
		kernel: linux-image-arm64-16k
		vm: {memory: 1GB}
		factors:
		  pages:
		    base: {segment_pages: base}
		    thp: {segment_pages: thp}
		    sysv:
		      cmdline: hugetlb-2m
		      sysv_hugetlb: true
		      postgres: {shared_memory_type: sysv, huge_pages: on, huge_page_size: 2MB}
	END
	run --separate-stderr labrun --matrix m.yaml --out out --format json
	assert_status 0
	assert_pages base 16 16
	assert_pages sysv 16 2048
	assert_json '.trials[] | select(.variant == "thp") | .observed.thp_pct == 100 and
		.measurements[0].metrics.huge_pages_used * 32 * 1048576 == .observed.segment_bytes'
}

@test "a size that only another kernel has is refused once the image is there, with no boot" {
	tiny_matrix m.yaml <<-END
		image: debian13-arm64
		factors: {pages: {large: {append: hugepagesz=512M hugepages=1}}}
	END
	run labrun --matrix m.yaml --out out
	assert_status 2
	assert_output_has 'large is planned for a kernel with 64 kB base pages'
	assert_output_has 'hint: write 64K, 2M, 32M or 1G'
	assert_output_lacks booting
}
