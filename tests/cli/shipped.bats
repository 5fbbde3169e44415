#!/usr/bin/env bats
# The matrices that come with labrun, `labrun init`, and what --local refuses. Nothing is started.
# shellcheck disable=SC2154,SC2016 # bats's `run` sets stderr; the backquotes are labrun's

load ../helpers

# Names resolve here even when the program was built outside the checkout.
setup() {
	isolate
	mkdir -p "$XDG_CONFIG_HOME/labrun"
	ln -s "$PROJECT"/{lab,images,kernel-cmdlines} "$XDG_CONFIG_HOME/labrun"
}

dry_run() {
	run --separate-stderr labrun --dry-run --format json "$@"
}

@test "--quick keeps every variant of each matrix, and takes minutes" {
	for matrix in hugetlb-2007 large-pages-2018 sysv-mmap-2018 pages thp noise soak dsm latency-curve example-kernel \
		base-pages linux-7 postgres-19; do
		dry_run --matrix "$matrix"
		variants=$(jq -c .variants <<<"$output")
		dry_run --matrix "$matrix" --quick --accel emulated
		assert_status 0
		assert_json ".variants == $variants and .estimated_seconds < 400"
	done
}

@test "the example of a patch is sound, up to its source" {
	dry_run --matrix example-patch --set build.git=./absent
	assert_status 2
	assert_stderr_has 'REL_15_STABLE'
}

@test "the large study keeps its own pool of 1 GB pages" {
	dry_run --matrix large-pages-2018
	assert_json '.details[2].cmdline | contains("default_hugepagesz=1G") and contains("=100 ")'
	assert_json '[.details[].page_size_kb] == [4, 2048, 1048576]'
}

@test "too small a machine is refused at once, with need and have" {
	run --separate-stderr labrun --matrix large-pages-2018 --out out \
		--set vm.memory=900TB --set workloads.by-size.size='[11TB, 12TB, 13TB, 14TB]'
	assert_status 3
	assert_stderr_has 'of memory, and this machine has'
	assert_stderr_has 'TB of disk, and'
	assert_stderr_has 'add --quick'
	[ ! -e out ]
}

@test "--local refuses what needs a boot or a kernel setting, at the top or in a level" {
	for setting in 'cmdline: no-hugepages' 'append: nosmt' 'sysctl: {vm.swappiness: 1}' \
		'sysfs: {kernel/mm/ksm/run: 0}' 'kernel: linux-image-amd64'; do
		printf '%s\n' 'factors: {run: {a: {}}}' "$setting" >top.yaml
		printf '%s\n' 'rounds: 2' "factors: {run: {a: {}, b: {$setting}}}" >level.yaml
		for matrix in top.yaml level.yaml; do
			dry_run --local --matrix "$matrix"
			assert_status 2
			assert_stderr_has "$matrix:2: "
			assert_stderr_has "\`${setting%%:*}\`, but --local boots nothing"
		done
		dry_run --local --matrix level.yaml --only a
		assert_status 0
		assert_json '.accelerator == null'
	done
}

@test "under --local, a share of memory is a share of this machine's" {
	echo 'factors: {run: {a: {postgres: {shared_buffers: 10%}}}}' >m.yaml
	dry_run --local --matrix m.yaml
	total=$(awk '/^MemTotal:/ { print $2 }' /proc/meminfo)
	assert_json ".memory_bytes / 1024 / $total | . > 0.1 and . < 0.13"
}

@test "init writes a matrix that its name finds, and overwrites nothing" {
	run labrun init mine --format json
	assert_json '.matrix == "lab/matrices/mine.yaml"'
	dry_run --matrix mine
	assert_json '.variants == ["small", "large"]'

	sed -i -E 's/^  # (pages:|  [42])/  \1/' lab/matrices/mine.yaml
	run labrun init mine
	assert_status 2
	dry_run --matrix mine
	assert_json '.variants | length == 4'
}

@test "a folder without results is no matrix" {
	mkdir empty
	dry_run --matrix empty
	assert_status 2
	assert_stderr_has 'holds no matrix.yaml'
}

@test "shell suggests the variant that was meant" {
	run labrun shell 1g/mmpa
	assert_status 2
	assert_output_has 'did you mean "1g/mmap"?'
}
