#!/usr/bin/env bats
# The manual's tutorial and guides, followed for real: its own matrices and commands, only shrunken.
# shellcheck disable=SC2317 # follow_page and the page's commands call these functions

load ../helpers
load ../images
load ../manual

teardown() {
	end_campaign
}

# These follow the page's own options, and so outrank them.
SHRUNKEN=(--rounds 1 --duration 1s --set postgres.shared_buffers=128MB)
SHORT_READ=(--set 'workloads.read={clients: 2, warmup: 0s}')

labrun() {
	case $1 in
	--*) command labrun "$@" "${SHRUNKEN[@]}" "${smaller[@]}" ;;
	*) command labrun "$@" ;;
	esac
}

try_file() {
	use_installed_postgres "$1"
}

try_command() {
	run eval "$1"
	case $1 in
	# One round has no interval, and so cannot rule a slowdown out.
	*--fail-if-slower*) assert_status 5 ;;
	*) assert_status 0 ;;
	esac
}

# assert_of_both FILTER: it is true of the reports of the pilot and of the study.
assert_of_both() {
	for folder in pilot study; do
		run --separate-stderr labrun report $folder --format json
		assert_status 0
		assert_json "$1"
	done
}

@test "the tutorial" {
	smaller=(--set workloads.write.warmup=0s)
	follow_page docs/start/tutorial.md
	run --separate-stderr labrun report first --format json
	assert_json '.trials | map({(.variant): (.checks[] | select(.subject == "synchronous_commit"))
		.observed}) | add == {"sync": "on", "async": "off"}'
}

@test "which value should a setting have?" {
	smaller=(--set workloads.report.warmup=0s)
	follow_page docs/guides/tuning.md
	assert_of_both '[.factor_effects[] | select(.factor == "work_mem" and .effect_pct)] | length == 3'
}

@test "is the new version as fast?" {
	smaller=("${SHORT_READ[@]}")
	follow_page docs/guides/versions.md
	assert_of_both '[.factor_effects[] | select(.effect_pct).workload] == ["read", "write"]'
}

@test "a gate for CI" {
	smaller=("${SHORT_READ[@]}")
	follow_page docs/guides/ci.md
	grep -rq 'statement: SELECT abalance' gate/trials/*-proposed
}

@test "should I use 1 GB pages?" {
	smaller=("${SHORT_READ[@]}" --set workloads.read.size=15MB
		--set 'vm={memory: 4GB, cpus: 2, backing: default}')
	follow_page docs/guides/huge-pages.md
	assert_of_both '.trials | map({(.variant): .observed.page_size_kb}) | add
		== {"4k": 4, "2m": 2048, "1g": 1048576}'
	assert_of_both 'any(.factor_effects[]; .level == "1g" and .baseline == "2m" and .effect_pct)'
}

@test "does my patch help?" {
	fetch_postgres_source 18 sid
	mkdir postgres
	tar -xf "$TARBALL" -C postgres --strip-components 1
	commit_all postgres
	cp "$PROJECT/lab/patches/sleepy-executor.patch" my.patch
	git -C postgres switch --quiet --create my-patch
	git -C postgres apply ../my.patch
	commit_all postgres
	git -C postgres switch --quiet master

	smaller=("${SHORT_READ[@]}" --set workloads.read.scale=1 --set build.cflags=-O0)
	follow_page docs/guides/patch.md
	# Two clients that sleep 10 ms in each query cannot pass 200 tps, on any machine.
	assert_of_both '.trials | map({(.variant): .measurements[0].tps}) | add
		| .patched <= 200 and .stock > 200'
	assert_json ".builds.patched.commit == \"$(git -C postgres rev-parse HEAD)\"" study/builds.json
}

@test "did this kernel regress?" {
	smaller=("${SHORT_READ[@]}" --set workloads.read.scale=1)
	follow_page docs/guides/kernel.md
	assert_of_both '.trials | map({(.variant): .observed.kernel}) | add
		| (.old | endswith("-cloud-amd64")) and (.new | test("[0-9]-amd64$"))'
}
