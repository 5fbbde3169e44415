#!/usr/bin/env bats
# The key `build`, as far as it is checked before any compiler runs.

load ../helpers

# A tree with the outline of PostgreSQL's in pg/, and one.patch for it.
setup() {
	isolate
	export GIT_CONFIG_GLOBAL=/dev/null
	mkdir -p pg/src/backend
	touch pg/configure
	echo old >pg/src/backend/main.c
	printf '%s\n' '--- a/src/backend/main.c' '+++ b/src/backend/main.c' '@@ -1 +1 @@' -old +new >one.patch
}

commit() {
	git -C pg init --quiet
	git -C pg add --all
	git -C pg -c user.name=tester -c user.email=tester@localhost commit --quiet --message "$1"
	git -C pg tag "$1"
}

# dry_run TOP_BUILD [LEVEL]: the top's `build`, and a level beside an empty one.
dry_run() {
	local level='{build: {patches: [one.patch]}}'
	printf 'build: %s\nfactors: {code: {a: {}, b: %s}}\n' "$1" "${2-$level}" >m.yaml
	run --separate-stderr labrun --matrix m.yaml --dry-run --format json
}

assert_refused() {
	assert_status 2
	assert_stderr_has "$1"
	assert_stderr_has 'hint: '
}

@test "a folder and a tarball are sources, and neither is changed" {
	dry_run '{source: pg}'
	assert_status 0
	assert_json '.warnings == []'
	assert_equal "$(cat pg/src/backend/main.c)" old

	tar -czf pg.tar.gz pg
	dry_run '{source: pg.tar.gz}'
	assert_status 0
}

@test "a patch that does not apply is named with its hunk, also once it has applied before" {
	dry_run '{source: pg}'
	assert_status 0
	echo other >pg/src/backend/main.c
	dry_run '{source: pg}'
	assert_refused 'the patch one.patch does not apply'
	assert_stderr_has 'Hunk #1 FAILED'
	assert_stderr_has 'src/backend/main.c'
}

@test "a patch that would change nothing is refused" {
	dry_run '{source: pg}' '{build: {patches: [one.patch, one.patch]}}'
	assert_refused 'previously applied'
	: >one.patch
	dry_run '{source: pg}'
	assert_refused 'is empty'
}

@test "a ref chooses the commit, in a folder and behind a URL" {
	commit first
	echo other >pg/src/backend/main.c
	commit second
	for repository in pg "file://$PWD/pg"; do
		dry_run "{git: '$repository', ref: first}"
		assert_status 0
		dry_run "{git: '$repository', ref: second}"
		assert_refused 'does not apply'
		dry_run "{git: '$repository', ref: third}"
		assert_refused 'cannot get third'
	done
}

@test "a work tree counts as it stands, less what git ignores" {
	touch pg/config.status pg/doomed
	dry_run '{source: pg}'
	assert_refused 'make distclean'

	echo config.status >pg/.gitignore
	echo other >pg/src/backend/main.c
	commit first
	echo old >pg/src/backend/main.c
	rm pg/doomed
	dry_run '{source: pg}'
	assert_status 0
}

@test "a build needs exactly one source, and that must be PostgreSQL's" {
	dry_run '{cflags: -O1}'
	assert_refused 'm.yaml:1: build names no source'
	dry_run '{git: pg}'
	assert_refused 'but no'
	dry_run '{git: pg, ref: main, source: pg}'
	assert_refused 'has both'
	dry_run '{source: pg}' '{bindir: /usr/bin}'
	assert_refused 'b has both'
	dry_run '{source: absent}'
	assert_refused 'absent does not exist'
	dry_run '{source: pg/src}'
	assert_refused 'not a clean source of PostgreSQL'
	dry_run '{source: pg, configure: --prefix=/usr}'
	assert_refused '--prefix=/usr would move'
}

@test "assertions and differing flags are warned of" {
	dry_run '{source: pg, configure: --enable-cassert}'
	assert_json '.warnings | length == 1 and (.[0] | contains("assertions in a, b"))'
	dry_run '{source: pg}' '{build: {cflags: -O3}}'
	assert_json '.warnings | length == 1 and (.[0] | test("flags differ.* b has .*-O2 -O3"))'
	dry_run '{}' '{build: {source: pg}}'
	assert_json '.warnings[0] | contains("a has its packager")'
}

@test "labrun clean removes builds that were idle for 30 days" {
	builds=$XDG_CACHE_HOME/labrun/builds
	mkdir -p "$builds/old" "$builds/recent"
	touch -d '31 days ago' "$builds/old.in-use"
	touch "$builds/recent.in-use"
	labrun clean
	[ ! -e "$builds/old" ]
	[ -e "$builds/recent" ]
}

@test "a nested repository is part of a folder, and the dry run shows each build" {
	git -C pg init --quiet
	git -C pg/src init --quiet
	dry_run '{source: pg}'
	assert_status 0
	run labrun --matrix m.yaml --dry-run
	assert_output_has 'build.patches=one.patch'
}
