#!/usr/bin/env bats
# Debian's split kernel packages, preemption modes and the emulated CPU, in real boots.

load ../helpers
load ../images

REQUIRE_X86_64_V2="/lib64/ld-linux-x86-64.so.2 --help | grep 'x86-64-v2 (supported'"

@test "the shipped matrix compares 7.0 with 6.19, each in its mode" {
	run --separate-stderr labrun --matrix linux-7 --quick --out out --format json --retries 0
	assert_status 0
	assert_json '[.trials[] | .observed | (.kernel | split("+")[0]) + " " + .machine.preemption] |
		unique == ["6.19.14 lazy", "6.19.14 none", "7.0.4 lazy"]'
	assert_json 'all(.trials[]; any(.checks[]; .subject == "preemption mode" and .passed))'
	run labrun report out
	assert_output_has 'preemption mode'
}

@test "6.12 and 7.0 share a build and a data set, offer x86-64-v2, and prove their modes" {
	lock=$(labrun image build debian13-linux7 --format json | jq --raw-output .lock)
	for package in postgresql-17 postgresql-client-17; do
		dpkg-deb --extract "$(pooled_package "$lock" "^$package\$")" unpacked
	done
	make_stand_in_source unpacked/usr/lib/postgresql/17
	date +%s%N >source/lib/stamp # so that no cache has the build or its data
	cat >m.yaml <<-END
		rounds: 1
		build: {source: ./source}
		workloads:
		  read:
		    {scale: 1, clients: 2, warmup: 0s, duration: 1s, before: "$REQUIRE_X86_64_V2"}
		factors:
		  linux:
		    old: {image: debian13-pg17}
		    new: {image: debian13-linux7}
		    dropped: {image: debian13-linux7, append: preempt=none}
	END
	run --separate-stderr labrun --matrix m.yaml --out out --format json --retries 0
	assert_status 1
	assert_json '.trials | map({(.variant): (.status + " " + .observed.machine.preemption)}) | add |
		.old == "ok voluntary" and .new == "ok lazy"'
	assert_json '[.trials[].checks[] | select(.passed | not) | [.subject, .expected, .observed]] ==
		[["preemption mode", "none", "lazy, since this kernel lacks that mode"]]'
	# shellcheck disable=SC2154 # bats's `run` sets stderr
	assert_equal "$(grep -c '^built PostgreSQL' <<<"$stderr")" 1
	assert_equal "$(grep -c 'loading the data set' <<<"$stderr")" 1
}

@test "a stub whose parts cannot be had is refused, with the part" {
	echo '{suite: trixie, postgres: 17}' >plain.yaml
	lock=$(labrun image build debian13-linux7 --format json | jq --raw-output .lock)
	cp "$(pooled_package "$lock" '^linux-image-')" stub.deb
	run labrun image build ./plain.yaml --kernel stub.deb
	assert_status 3
	assert_output_has 'only a stub, and no index has its part linux-base-7.0.4'
}

@test "a host's image takes the generic kernel's parts" {
	run --separate-stderr labrun image build debian13-linux7 --for-host --format json
	assert_status 0
	assert_json '[.packages[].name | select(test("^linux-.*-amd64$"))] ==
		(["base", "binary", "image", "modules"] | map("linux-\(.)-7.0.4+deb13-amd64"))' \
		"$(jq --raw-output .lock <<<"$output")"
}
