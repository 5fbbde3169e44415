#!/usr/bin/env bats
# Set-up and the build, on a Debian 13 that has nothing else.

load ../helpers
load ../bare-tree

setup_file() {
	make_tree trixie git make
}

@test "on Debian 13, labrun builds without a warning, and its unit tests pass" {
	clone_project
	run as_user 'cd labrun; make setup; runner/setup.sh rehearsal'
	assert_status 0
	assert_output_lacks equivalents
	# shellcheck disable=SC2016 # the tree's shell expands this
	run as_user 'cd labrun; make -s -j"$(nproc)" all build/unit-tests
		make test-unit; build/labrun doctor'
	assert_status 0
	assert_output_has " passed, 0 failed"
	assert_output_lacks "[-W"
}

@test "Debian 13 has every package that set-up can ask for" {
	packages=$("$PROJECT/runner/setup.sh" --list run deb test long lint fuzz bench | xargs)
	as_root "apt-get -qq update; apt-get -qq --simulate install --no-install-recommends $packages" >apt.log
	grep '^Inst slurmd ' apt.log
}
