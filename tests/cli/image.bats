#!/usr/bin/env bats
# labrun image build, as far as it goes without a mirror or a VM.
# shellcheck disable=SC2016 # the stand-ins expand these

load ../helpers
load ../images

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
	assert_equal "$(stat -c %a "$(pool)")" 700
	assert_nothing_left
}

@test "a build gets LABRUN_MIRROR, and none of the user's environment" {
	stand_in unshare <<<'shift $(($# - 2)); echo "E: $* [$PRIVATE]"; exit 1'
	PRIVATE=secret LABRUN_MIRROR=http://127.0.0.1:1/debian run build --accel emulated
	assert_output_has "bookworm http://127.0.0.1:1/debian []"
}

@test "a signal ends a build, which cleans up" {
	stand_in unshare <<<'kill -TERM $PPID; exec sleep 60'
	run build --accel emulated
	assert_status 143
	assert_nothing_left
}

@test "a mirror with options, which could waive signatures, is refused" {
	LABRUN_MIRROR='deb [trusted=yes] http://127.0.0.1:1/ bookworm main' run build --accel emulated
	assert_status 2
	assert_output_has "is not a URL"
}

@test "a lock for another recipe, or a damaged one, is refused" {
	jq --null-input '{schema: 1, name: "other", flavour: "guest", recipe_sha256: "0",
		image_sha256: "0", resolved_on: "2025-01-01", packages: [{name: "apt", version: "1",
		architecture: "all", sha256: ("0" * 64), path: "apt.deb"}]}' >other.lock
	run build --locked other.lock
	assert_status 2
	assert_output_has "locks another recipe: other"

	jq '.packages[0].sha256 = "../x"' other.lock >damaged.lock
	run build --locked damaged.lock
	assert_status 2
	assert_output_has '`sha256` is missing or malformed'

	run build --locked "$PROJECT/LICENSE"
	assert_status 2
	assert_output_has "is not an image's lock"
}

@test "a kernel that is not there, or not built, is refused before any build" {
	run build --kernel linux.deb
	assert_status 2
	assert_output_has "no such .deb or folder"

	mkdir linux
	echo 'factors: {kernel: {stock: {}, mine: {kernel: ./linux}}}' >m.yaml
	run labrun --matrix m.yaml --dry-run
	assert_status 2
	assert_output_has "m.yaml:1"
	assert_output_has "lacks arch/x86/boot/bzImage"
}

@test "a .deb that is no package is refused, wherever it is named" {
	echo 'Not Found' >linux.deb
	echo 'factors: {kernel: {stock: {}, mine: {kernel: linux.deb}}}' >m.yaml
	run labrun --matrix m.yaml --dry-run
	assert_status 2
	assert_output_has "m.yaml:1"
	assert_output_has "linux.deb is not a Debian package"

	echo '{suite: bookworm, postgres: 15, kernel: linux.deb}' >mine.yaml
	run labrun image build mine.yaml
	assert_status 2
	assert_output_has "linux.deb is not a Debian package"

	run build --kernel linux.deb
	assert_status 2
	assert_output_has "linux.deb is not a Debian package"
}

@test "the list has every recipe that loads, and warns of the others" {
	mkdir images
	echo '{description: Mine, suite: trixie, postgres: 17}' >images/mine.yaml
	echo '{suite: trixie}' >images/broken.yaml
	run --separate-stderr labrun image list --format json
	assert_status 0
	assert_json '.images == [] and all(.recipes[]; .built == false)'
	assert_json '["debian12-pg15", "debian13-pg17", "mine"] - [.recipes[].name] == []'
	assert_stderr_has "broken.yaml:1"
	run labrun image list
	assert_output_has Mine
}
