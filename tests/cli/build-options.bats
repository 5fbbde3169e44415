#!/usr/bin/env bats
# The build systems and the extensions of `build`, as far as they are checked before any compiler.
# shellcheck disable=SC2016 # the backquotes are labrun's

load ../helpers

# Outlines of PostgreSQL's tree in pg/, and of an extension's in mine/.
setup() {
	isolate
	mkdir -p pg/src/backend mine
	printf '%s\n' "ac_user_opts='" enable_cassert with_llvm with_wal_blocksize "'" >pg/configure
	printf "option('%s', type: 'feature')\n" cassert llvm >pg/meson_options.txt
	touch pg/{meson.build,src/backend/main.c} mine/Makefile
	echo old >mine/mine.c
	printf '%s\n' '--- a/mine.c' '+++ b/mine.c' '@@ -1 +1 @@' -old +new >mine.patch
}

# dry_run TOP_KEYS [LEVEL_KEYS [ARGUMENT...]]: keys of `build`, at the top and in a second level.
dry_run() {
	printf 'build: {%s}\nfactors: {code: {a: {}%s}}\n' "$1" "${2:+, b: {build: {$2\}\}}" >m.yaml
	run --separate-stderr labrun --matrix m.yaml --dry-run --format json "${@:3}"
}

# assert_refused TEXT [STATUS]
assert_refused() {
	assert_status "${2-2}"
	assert_stderr_has "$1"
	assert_stderr_has 'hint: '
}

@test "each build system takes its own options, and refuses the other's" {
	dry_run 'source: pg, configure: --with-llvm --with-wal-blocksize=16 --disable-cassert CC=cc'
	assert_status 0
	dry_run 'source: pg, system: meson, configure: -Dllvm=enabled -D b_lto=true --werror CC=cc'
	assert_status 0

	dry_run 'source: pg, configure: --with-llvm' 'system: meson'
	assert_refused '--with-llvm is an option of ./configure, but the system is meson'
	dry_run 'source: pg, configure: -Dllvm=enabled'
	assert_refused '-Dllvm=enabled is an option of meson, but the system is make'
	dry_run 'source: pg, system: meson, configure: build'
	assert_refused 'build is not an option of meson'
	dry_run 'source: pg, system: mason'
	assert_refused 'did you mean "meson"'
}

@test "meson's ways to move the installation or to set CFLAGS are refused" {
	for option in '--prefix /usr' -Dprefix=/usr '-D libdir=lib64' -Drpath=false; do
		dry_run "source: pg, system: meson, configure: $option"
		assert_refused 'would move what labrun must find'
	done
	dry_run 'source: pg, system: meson, configure: -Dc_args=-O3'
	assert_refused 'under `cflags`'
}

@test "an option that the source lacks is refused, also after the source has passed" {
	dry_run 'source: pg'
	assert_status 0
	dry_run 'source: pg, configure: --with-lvm'
	assert_refused 'pg has no option --with-lvm'
	dry_run 'source: pg, system: meson, configure: -Dlvm=enabled'
	assert_refused 'pg has no option -Dlvm'
}

@test "meson is refused for a source that is too old for it, or holds generated files" {
	mkdir pg/src/backend/parser
	touch pg/src/backend/parser/gram.c
	dry_run 'source: pg, system: meson'
	assert_refused 'holds generated files'
	rm pg/meson.build
	dry_run 'source: pg' 'system: meson'
	assert_refused 'no meson.build, which came with PostgreSQL 16'
}

@test "meson's assertions and its choice of optimisation show in the warnings" {
	dry_run 'source: pg, system: meson, configure: -Dcassert=true'
	assert_json '.warnings[0] | contains("assertions in a")'
	dry_run 'source: pg, system: meson, configure: -Dcassert=true -Dcassert=false'
	assert_json '.warnings == []'
	dry_run 'source: pg' 'system: meson'
	assert_json '.warnings[0] | test("flags differ.* b has meson CFLAGS=.-O2")'
	dry_run 'source: pg' 'system: meson, configure: --buildtype release'
	assert_json '.warnings[0] | test("b has meson --buildtype release CFLAGS=..\\.")'
}

@test "an extension is a folder, a tarball or a ref, and a level can patch it" {
	tar -czf mine.tar.gz mine
	for extensions in mine '[./mine/]' '{x: mine.tar.gz}'; do
		dry_run "source: pg, extensions: $extensions"
		assert_status 0
	done

	export GIT_CONFIG_GLOBAL=/dev/null
	git -C mine init --quiet --initial-branch=main
	git -C mine add --all
	git -C mine -c user.name=tester -c user.email=tester@localhost commit --quiet --message old
	echo other >mine/mine.c
	dry_run 'source: pg, extensions: {x: {git: mine, ref: main}}' 'extensions: {x: {patches: mine.patch}}'
	assert_json '.warnings == []'
	dry_run 'source: pg, extensions: {x: {source: mine}}' 'extensions: {x: {patches: mine.patch}}'
	assert_refused 'the patch mine.patch does not apply'
}

@test "mistakes in an extension are named" {
	mkdir empty
	while IFS='|' read -r extensions cause; do
		dry_run "source: pg, extensions: $extensions"
		assert_refused "$cause"
	done <<-'END'
		[empty]|empty has no Makefile
		[pg_trgm]|contrib need no entry
		[mine, ./mine]|two are named mine
		[{source: mine}]|a name for each extension
		{git: mine, ref: main}|a name for each extension
		{x: {git: mine}}|the extension x has `git` but no `ref`
		{x: {}}|the extension x names no source
		{x: {sorce: mine}}|did you mean "source"
		{x: {source: mine, make: install}}|cannot take install
		{x: {source: mine, make: PG_CONFIG=/usr/bin/pg_config}}|cannot take PG_CONFIG
	END
}

@test "only --local adds extensions to an installed server, which needs PGXS" {
	dry_run 'extensions: mine'
	assert_refused 'only --local builds extensions for a server that is installed'

	mkdir bin
	printf '#!/bin/sh\nexit 1\n' | tee bin/{postgres,initdb} >/dev/null
	chmod +x bin/*
	dry_run 'extensions: mine' '' --local --set "bindir=$PWD/bin"
	assert_refused 'lacks pg_config, PGXS or the headers' 3
}

@test "under --local, a dry run names each missing tool" {
	dry_run 'source: pg, configure: --with-llvm CC=absent-cc LLVM_CONFIG=/absent/llvm-config' '' --local
	assert_refused 'absent-cc: `build` needs it' 3
	assert_stderr_has '/absent/llvm-config: `build` needs it'
}
