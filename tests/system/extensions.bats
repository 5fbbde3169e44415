#!/usr/bin/env bats
# Which source of an extension gets built, and what that compiles again. No compiler runs here, and
# tests/long/extensions.bats has the real ones.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; make expands

load ../local
load ../outline

# commit_extension VERSION: an extension in mine/ that replaces the outline's program `version`.
commit_extension() {
	commit_version mine "$1"
	echo 'install: ; install -D -t $(DESTDIR)$(dir $(PG_CONFIG)) version' >mine/Makefile
	sed -i '1i all clean:' mine/Makefile
	git -C mine -c user.name=tester -c user.email=tester@localhost commit --quiet --all --message "$1"
}

@test "a new commit of an extension compiles only that, and a rerun builds the recorded one" {
	commit_version pg server
	commit_extension one
	one_workload 'scale: 1, after: version' \
		'build: {source: ./pg, extensions: {mine: {git: ./mine, ref: main}}}'
	run_local --if-busy share
	assert_status 0
	assert_equal "$(versions_in out)" one
	assert_json '.conditions.compiler | test("^gcc .*, of this machine")'
	assert_json ".builds.a.extensions.mine.commit == \"$(git -C mine rev-parse HEAD)\"" out/builds.json

	# No cache can have this version yet.
	commit_extension "two-$$-$RANDOM"
	run --separate-stderr labrun --local --if-busy share --matrix out --out same
	assert_equal "$(versions_in same)" one
	run --separate-stderr labrun --local --if-busy share --matrix out --out newer \
		--set build.extensions.mine.ref=main
	assert_equal "$(versions_in newer)" "$(mine/version)"
	assert_stderr_has 'building the extension mine'
	[[ $stderr != *'building PostgreSQL'* ]]
	assert_stderr_has "the commit of the extension mine is $(git -C mine rev-parse --short=12 HEAD), not"
}

@test "an extension that installs nothing, or another's module, is refused" {
	commit_version pg server
	mkdir one two
	echo 'all clean install:' >one/Makefile
	one_workload 'scale: 1' 'build: {source: ./pg, extensions: [./one]}'
	run_local --if-busy share
	assert_status 2
	assert_stderr_has 'the build installed nothing'

	printf '%s\n' 'all clean:' 'install: ; install -D Makefile $(DESTDIR)$(dir $(PG_CONFIG))/same.so' |
		tee one/Makefile >two/Makefile
	run_local --if-busy share --set 'build.extensions=[./one, ./two]'
	assert_status 2
	assert_stderr_has 'the extensions one and two both install same.so'
}
