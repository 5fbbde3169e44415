#!/usr/bin/env bats

load ../helpers

# Names resolve here even when the program was built outside the checkout.
setup() {
	isolate
	ln -s "$PROJECT"/{lab,images,kernel-cmdlines} .
}

dry_run() {
	run --separate-stderr labrun --dry-run "$@"
}

# refused LINE CAUSE, of a matrix of one variant followed by the lines on standard input.
refused() {
	{
		echo 'factors: {run: {a: {}}}'
		cat
	} >bad.yaml
	dry_run --matrix bad.yaml
	assert_status 2
	assert_equal "$output" ''
	assert_stderr_has "bad.yaml:$1: "
	assert_stderr_has "$2"
	assert_stderr_has 'hint: '
}

@test "the default matrix has six variants and 24 trials" {
	dry_run --matrix default --format json
	assert_status 0
	assert_json '.variants == ["4k/mmap", "4k/sysv", "2m/mmap", "2m/sysv", "1g/mmap", "1g/sysv"]'
	assert_json '.schema == 1 and .trials == 24 and .estimated_seconds > 0 and .warnings == []'
	assert_json '[.details[].page_size_kb] == [4, 4, 2048, 2048, 1048576, 1048576]'
	assert_json '.schedule[1] == (.schedule[0] | reverse)'
}

@test "the text labels its estimates, fits 80 columns, and leaves no results" {
	dry_run --matrix default --out results
	assert_status 0
	assert_output_has 'hugepagesz=1G hugepages=1 transparent_hugepage=never'
	assert_output_has 'sysv on 1 GB pages through sysv_hugetlb, 280 MB (estimate)'
	assert_output_has 'Estimated needs'
	assert_equal "$(awk 'length > 80' <<<"$output")" ''
	[ ! -e results ]
}

@test "smoke has two variants" {
	dry_run --matrix smoke --format json
	assert_json '.variants == ["4k", "2m"] and .trials == 4'
}

@test "--quick, --rounds, --only and --set change the plan" {
	dry_run --matrix default --format json --quick
	assert_json '.trials == 12'
	dry_run --matrix default --format json --rounds 3 --only 2m/mmap --set hugepages=200
	assert_json '.trials == 3 and (.details[0].cmdline | contains("hugepages=200"))'
}

@test "a seed repeats its schedule" {
	dry_run --matrix default --format json --seed 5
	first=$(jq -c .schedule <<<"$output")
	dry_run --matrix default --format json --seed 5
	assert_json ".schedule == $first"
	dry_run --matrix default --format json --seed 6
	assert_json ".schedule != $first"
}

@test "--retries and --if-busy take only what they know" {
	for words in '--retries -1' '--retries 11' '--retries two' '--if-busy queue'; do
		# shellcheck disable=SC2086 # two words
		dry_run --matrix smoke $words
		assert_status 2
		assert_stderr_has "$words is not valid"
	done
}

@test "a misspelt variant gets a suggestion" {
	dry_run --matrix default --only 1g/mmpa
	assert_status 2
	assert_stderr_has 'did you mean "1g/mmap"?'
}

@test "an unknown key is refused" {
	refused 2 'did you mean "rounds"?' <<<'roudns: 2'
}

@test "a duplicate key is refused" {
	refused 3 'duplicate key "rounds"' <<<$'rounds: 2\nrounds: 4'
}

@test "a bad unit is refused" {
	refused 2 'is not a size' <<<'vm: {memory: 4 gigs}'
}

@test "sysv on huge pages without sysv_hugetlb is refused" {
	refused 3 'sysv_hugetlb: true' <<-EOF
		cmdline: hugetlb-2m
		postgres: {shared_memory_type: sysv, huge_pages: on}
	EOF
}

@test "a 1 GB pool without huge_page_size is refused" {
	refused 3 'huge_page_size: 1GB' <<<$'cmdline: hugetlb-1g\npostgres: {huge_pages: on}'
}

@test "a pool that leaves the guest no memory is refused" {
	refused 2 'leaves the guest no memory' <<<'append: hugepages=2000'
}

@test "the cmdline check guards a matrix" {
	refused 2 'comes after its count' <<<'append: hugepages=4 hugepagesz=1G'
}

@test "a try that must fall back is a warning, not a refusal" {
	echo 'factors: {run: {a: {postgres: {huge_pages: try}}}}' >try.yaml
	dry_run --matrix try.yaml
	assert_status 0
	assert_stderr_has 'will fall back to 4 kB pages'
}
