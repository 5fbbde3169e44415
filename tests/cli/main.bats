#!/usr/bin/env bats
# The command line itself: help, mistakes, and exit codes.

load ../helpers

@test "bare labrun prints help and creates nothing" {
	run labrun
	assert_status 0
	assert_output_has "usage: labrun COMMAND"
	assert_equal "$(find . "$XDG_CACHE_HOME" -mindepth 1 2>/dev/null)" ""
}

@test "--version names the version" {
	run labrun --version
	assert_status 0
	[[ $output =~ ^labrun\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
}

@test "every command in the help has its own, within 80 columns" {
	mapfile -t commands < <(labrun | sed -n '/^commands:/,/^$/s/^  //p' | cut -c 1-15)
	[ "${#commands[@]}" -ge 6 ]
	for command in "${commands[@]}"; do
		read -r -a words <<<"$command"
		run labrun "${words[@]}" --help
		assert_status 0
		assert_output_has "--format"
		assert_equal "$(awk 'length > 80' <<<"$output")" ""
	done
}

@test "a misspelt or half-given command gets a suggestion" {
	run labrun docter
	assert_status 2
	assert_output_has 'did you mean "doctor"?'
	run labrun image
	assert_status 2
	assert_output_has 'did you mean "image build"?'
}

@test "a leading option means run" {
	run labrun --matrx default
	assert_status 2
	assert_output_has 'did you mean "--matrix"?'
}

@test "a missing or surplus argument gets the usage" {
	run labrun image build
	assert_status 2
	assert_output_has "usage: labrun image build NAME|FILE"
	run labrun clean results
	assert_status 2
	assert_output_has 'unexpected argument "results"'
}

@test "an unknown format is refused, on stderr" {
	run --separate-stderr labrun clean --format xml
	assert_status 2
	assert_equal "$output" ""
	assert_stderr_has "give text or json"
}

@test "a result that cannot be written is an error" {
	run sh -c 'labrun clean >/dev/full'
	assert_status 3
	assert_output_has "cannot write to standard output"
}

@test "a half-given command still has help" {
	run labrun image --help
	assert_status 0
	assert_output_has "usage: labrun image build"
	run labrun cmdline -h
	assert_status 0
	assert_output_has "usage: labrun cmdline check"
}
