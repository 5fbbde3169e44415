#!/usr/bin/env bats

load ../helpers

@test "a sound cmdline exits 0 and shows its pools" {
	run labrun cmdline check - --format json <<<'default_hugepagesz=1G hugepages=2'
	assert_status 0
	assert_json '.schema == 1 and .pools == {"2048": 0, "1048576": 2}'
	assert_json '.default_page_size_kb == 1048576 and .thp == null and .problems == []'
}

@test "a mistake exits 1, with its line, a hint, and what the kernel does instead" {
	printf '%s\n' '# four gigabytes?' hugepages=4 hugepagesz=1G >mine.cmdline
	run labrun cmdline check mine.cmdline
	assert_status 1
	assert_output_has 'mine.cmdline:3: hugepagesz=1G comes after its count'
	assert_output_has 'hint: '

	run labrun cmdline check mine.cmdline --format json
	assert_status 1
	assert_json '.pools == {"2048": 4, "1048576": 0} and (.problems | length) == 1'
}

@test "what depends on the machine is a note, not a problem" {
	run labrun cmdline check - --format json <<<'root=/dev/sda1 hugepagesz=1G hugepages=64'
	assert_status 0
	assert_json '.pools["1048576"] == 64 and .problems == [] and (.notes | length) == 2'
}

@test "text that was not understood is a mistake, here and in a matrix" {
	printf '%s\n' GRUB_DEFAULT=0 'GRUB_CMDLINE_LINUX="nosmt" hugepages=30' >mine.cmdline
	run labrun cmdline check mine.cmdline --format json
	assert_status 1
	assert_json '.pools["2048"] == 0 and .parameters == ["nosmt"]'

	echo 'factors: {boot: {mine: {cmdline: mine.cmdline}}}' >m.yaml
	run labrun --matrix m.yaml --dry-run
	assert_status 2
	assert_output_has 'mine.cmdline:2: hugepages=30 stands outside the quotes'
}

@test "the answer names what overrides the THP mode, and what it did not judge" {
	run labrun cmdline check - <<<'transparent_hugepage=never thp_anon=64K,2M:always nosmt'
	assert_status 0
	assert_output_has 'overridden by size     64K,2M:always'
	assert_output_has 'whatever transparent_hugepage says'
	assert_output_has 'judged only by a boot    nosmt'
}

@test "--memory caps the 1 GB pages" {
	run labrun cmdline check - --memory 6GB --format json <<<'hugepagesz=1G hugepages=64'
	assert_status 0
	assert_json '.pools["1048576"] == 3'
}

@test "a name is looked up, and its auto pool is null" {
	cd "$PROJECT"
	run labrun cmdline check hugetlb-1g --format json
	assert_status 0
	assert_json '.pools == {"2048": 0, "1048576": null}'
}

@test "every shipped cmdline is sound and turns THP off" {
	for file in "$PROJECT"/kernel-cmdlines/{no-hugepages,hugetlb-2m,hugetlb-1g}.cmdline; do
		run labrun cmdline check "$file" --format json
		assert_status 0
		assert_json '.thp == "never" and .notes == []'
	done
}

@test "bad usage exits 2" {
	run labrun cmdline check
	assert_status 2
	run labrun cmdline check missing.cmdline
	assert_status 2
	assert_output_has 'does not exist'
	run labrun cmdline check - --memory 6 <<<quiet
	assert_status 2
	assert_output_has 'is not a size'
}

@test "a preemption mode that no kernel has is a mistake" {
	run labrun cmdline check - <<<'preempt=lazzy'
	assert_output_has 'the modes are: none, voluntary, full, lazy'
	run labrun cmdline check - <<<'preempt=lazy'
	assert_status 0
}
