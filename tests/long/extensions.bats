#!/usr/bin/env bats
# Real extensions as a factor: for make and meson, with JIT, in a locked toolchain, and for a server
# that is installed. POSTGRES_SOURCE may name a folder or a tarball of PostgreSQL 18.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; make and the server expand

load ../helpers
load ../images

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	[ -n "${POSTGRES_SOURCE-}" ] || fetch_postgres_source 18 sid
	export POSTGRES_SOURCE=${POSTGRES_SOURCE:-$TARBALL}
}

# An extension whose function returns 1, with an object that is stale, and a patch that makes it 2.
setup() {
	isolate
	mkdir answer
	printf '%s\n' 'MODULES = answer' 'EXTENSION = answer' 'DATA = answer--1.sql' \
		'PGXS := $(shell pg_config --pgxs)' 'include $(PGXS)' >answer/Makefile
	echo "default_version = '1'" >answer/answer.control
	echo "CREATE FUNCTION answer() RETURNS int AS 'answer' LANGUAGE c;" >answer/answer--1.sql
	printf '%s\n' '#define ANSWER 1' '#include "postgres.h"' '#include "fmgr.h"' 'PG_MODULE_MAGIC;' \
		'PG_FUNCTION_INFO_V1(answer);' 'Datum answer(PG_FUNCTION_ARGS) { return ANSWER; }' >answer/answer.c
	echo stale | tee answer/answer.o >answer/answer.so
	printf '%s\n' '--- a/answer.c' '+++ b/answer.c' '@@ -1,2 +1,2 @@' '-#define ANSWER 1' \
		'+#define ANSWER 2' ' #include "postgres.h"' >two.patch
	echo 'CREATE EXTENSION answer; CREATE EXTENSION pg_trgm;' >setup.sql
	echo 'SELECT answer();' >ask.sql
}

# compare_extensions BUILD_KEYS ARGUMENT...: runs the extension with and without its patch.
compare_extensions() {
	cat >m.yaml <<-END
		rounds: 1
		vm: {memory: 1GB}
		postgres: {jit_above_cost: 0}
		build: {extensions: {answer: {source: ./answer}}, $1}
		workloads:
		  w:
		    {script: ./ask.sql, setup: ./setup.sql, scale: 1, clients: 1, warmup: 0s, transactions: 5,
		     after: "psql -XAtc 'SELECT answer(), pg_jit_available()'"}
		factors:
		  code: {one: {}, two: {build: {extensions: {answer: {patches: ./two.patch}}}}}
	END
	run --separate-stderr labrun --matrix m.yaml --out out --format json "${@:2}"
	assert_status 0
	[[ $stderr != *'building PostgreSQL for two'* ]]
	assert_json 'all(.warnings[]; test("very same|flags differ") | not)'
	assert_json '.builds | .one.server_sha256 == .two.server_sha256' out/builds.json
}

answers() {
	cat out/trials/*-one/commands-1/after.log out/trials/*-two/commands-1/after.log | xargs
}

@test "under --local, make builds one server for two extensions, and has no JIT to prove" {
	compare_extensions "source: $POSTGRES_SOURCE, cflags: -O0" --local
	assert_equal "$(answers)" '1|f 2|f'
	run --separate-stderr labrun --local --matrix m.yaml --set factors.code.two.postgres.jit=on
	assert_status 2
	assert_stderr_has 'jit = on cannot take effect in two'
}

@test "under --local, meson builds a server with JIT" {
	compare_extensions "source: $POSTGRES_SOURCE, cflags: -O0, system: meson,
	  configure: -Dllvm=enabled --auto-features=disabled" --local --set factors.code.two.postgres.jit=on
	assert_equal "$(answers)" '1|t 2|t'
}

@test "under --local, an installed server gets the extensions in a mirror, and stays as it is" {
	compare_extensions '' --local
	assert_equal "$(answers)" '1|t 2|t'
	assert_equal "$(find /usr/{lib,share}/postgresql -name 'answer*')" ''
}

@test "for a VM, meson builds a server with JIT, in a toolchain that a rerun takes from the results" {
	compare_extensions "source: $POSTGRES_SOURCE, cflags: -O0, system: meson,
	  configure: -Dllvm=enabled --auto-features=disabled" --set factors.code.two.postgres.jit=on
	assert_equal "$(answers)" '1|t 2|t'
	assert_json ".conditions.compiler | startswith(\"gcc (Debian 12\") and
		contains($(jq '.builds.one.toolchain.sha256[:12]' out/builds.json))"

	# The mirror has no such compiler, so only a rerun that follows the lock can fail for it.
	cp out/builds.json recorded.json
	jq '(.builds[].added_packages[] | select(.name == "gcc")) += {version: "0-gone", sha256: ("0" * 64)}' \
		recorded.json >out/builds.json
	run --separate-stderr labrun --matrix out --out again
	assert_status 3
	assert_stderr_has 'gcc 0-gone'
	assert_stderr_has "a snapshot of their archive from $(jq -r .builds.one.toolchain.resolved_on recorded.json)"
}

@test "for a VM, make builds a server with JIT" {
	compare_extensions "source: $POSTGRES_SOURCE, cflags: -O0, configure: --with-llvm BITCODE_CFLAGS=-O0" \
		--set factors.code.two.postgres.jit=on
	assert_equal "$(answers)" '1|t 2|t'
}
