#!/usr/bin/env bats
# labrun image build, as far as it goes without a mirror or a VM.
# shellcheck disable=SC2016 # the stand-ins expand these

load ../helpers

# stand_in PROGRAM: standard input becomes a script of that name, first on PATH.
stand_in() {
	mkdir -p bin
	{ echo '#!/bin/sh' && cat; } >"bin/$1"
	chmod +x "bin/$1"
	PATH=$PWD/bin:$PATH
}

build() {
	labrun image build "$PROJECT/images/debian12-pg15.yaml" "$@"
}

assert_nothing_left() {
	assert_equal "$(find "$XDG_CACHE_HOME"/labrun/{images,scratch} -mindepth 1 -type d)" ""
}

@test "a mistake in a recipe is placed, and nothing is built" {
	printf 'suite: bookworm\npostgres: 15\npakages: [perf]\n' >mine.yaml
	run labrun image build mine.yaml
	assert_status 2
	assert_output_has "mine.yaml:3"
	[ ! -e "$XDG_CACHE_HOME/labrun/images" ]
}

@test "an unknown accelerator is refused" {
	run build --accel fast
	assert_status 2
	assert_output_has "auto, kvm or emulated"
}

@test "KVM that was asked for and does not boot is an error, not a fallback" {
	stand_in qemu-system-x86_64 <<<'exit 0'
	run build --accel kvm
	assert_status 3
	assert_output_has "KVM does not work here"
	assert_output_has "--accel emulated"
}

@test "a failed build shows the telling lines, keeps its log and publishes nothing" {
	stand_in unshare <<<'echo "E: Unable to locate package perf"; echo chatter; exit 1'
	run build --accel emulated
	assert_status 3
	assert_output_has "E: Unable to locate package perf"
	assert_output_lacks chatter
	grep chatter "$(sed -n 's/^the whole log is //p' <<<"$output")"
	assert_nothing_left
}

@test "a build gets LABRUN_MIRROR, and none of the user's environment" {
	stand_in unshare <<<'echo "E: $* [$PRIVATE]"; exit 1'
	PRIVATE=secret LABRUN_MIRROR=http://127.0.0.1:1/debian run build --accel emulated
	assert_output_has "bookworm http://127.0.0.1:1/debian []"
}

@test "a signal ends a build, which cleans up" {
	stand_in unshare <<<'kill -TERM $PPID; exec sleep 60'
	run build --accel emulated
	assert_status 143
	assert_nothing_left
}
