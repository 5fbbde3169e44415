#!/usr/bin/env bats
# PostgreSQL and an extension, cross-compiled for the other architecture and run in a VM of it.
# POSTGRES_SOURCE may name a folder or a tarball of PostgreSQL 18.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; make expands

load ../helpers
load ../images

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	[ -n "${POSTGRES_SOURCE-}" ] || fetch_postgres_source 18 sid
	export POSTGRES_SOURCE=${POSTGRES_SOURCE:-$TARBALL}
}

# The extension compiles only if the server's build has found what a native one finds on arm64. Its
# answer comes from a program that it compiles and runs, and it calls a function of the server.
setup() {
	[ "$(uname -m)" = x86_64 ] || skip "arm64 is not foreign here"
	isolate
	mkdir machine
	cat >machine/Makefile <<-'END'
		MODULES = machine
		EXTENSION = machine
		DATA = machine--1.sql
		PGXS := $(shell pg_config --pgxs)
		include $(PGXS)
		machine.o: name.h
		name.h: namer ; ./namer >$@
		namer: namer.c ; $(CC) -o $@ $<
	END
	cat >machine/namer.c <<-'END'
		#include <stdio.h>
		int main(void) { printf("#define NAME \"%s char\"\n", (char)-1 < 0 ? "signed" : "unsigned"); }
	END
	cat >machine/machine.c <<-'END'
		#include "postgres.h"
		#include "name.h"
		#include "utils/builtins.h"
		#if !USE_ARMV8_CRC32C_WITH_RUNTIME_CHECK || !USE_SVE_POPCNT_WITH_RUNTIME_CHECK || \
			!HAVE_GCC__ATOMIC_INT64_CAS || !HAVE_INT128 || !USE_UNNAMED_POSIX_SEMAPHORES || \
			!USE_SYSV_SHARED_MEMORY || !HAVE_SYS_EPOLL_H || !USE_ICU
		#error the build lacks a feature
		#endif
		PG_MODULE_MAGIC;
		PG_FUNCTION_INFO_V1(machine);
		Datum machine(PG_FUNCTION_ARGS) { PG_RETURN_TEXT_P(cstring_to_text(NAME)); }
	END
	echo "default_version = '1'" >machine/machine.control
	echo "CREATE FUNCTION machine() RETURNS text AS 'machine' LANGUAGE c;" >machine/machine--1.sql
	echo 'CREATE EXTENSION machine; CREATE EXTENSION pg_trgm;' >setup.sql
	echo 'SELECT machine();' >ask.sql
}

# run_build BUILD_KEYS
run_build() {
	cat >m.yaml <<-END
		rounds: 1
		image: debian13-arm64
		vm: {memory: 1GB}
		build: {source: $POSTGRES_SOURCE, cflags: -O0, extensions: [./machine], $1}
		workloads:
		  w:
		    script: ./ask.sql
		    setup: ./setup.sql
		    scale: 1
		    clients: 1
		    warmup: 0s
		    transactions: 5
		    after: psql -XAtc "SELECT machine(), version() ~ ' on aarch64-',
		      to_timestamp(0) AT TIME ZONE 'Asia/Tokyo'"
		factors: {code: {cross: {}}}
	END
	run --separate-stderr labrun --matrix m.yaml --out out --format json
	assert_status 0
	assert_equal "$(cat out/trials/*/commands-1/after.log)" 'unsigned char|t|1970-01-01 09:00:00'
	assert_json '.conditions.compiler | contains("in the cross toolchain")'
	assert_json '.builds.cross | .toolchain.cross_compiles_on == "amd64" and
		all(.added_packages[]; .architecture != "amd64") and
		all(.controller_packages[]; .architecture != "arm64")' out/builds.json
}

@test "make builds for arm64 as it would there, in a toolchain that a rerun takes from the results" {
	run_build 'system: make'

	# The mirror has no such compiler, so only a rerun that follows the lock can fail for it.
	cp out/builds.json recorded.json
	jq '(.builds[].controller_packages[] | select(.name == "gcc-aarch64-linux-gnu"))
		+= {version: "0-gone", sha256: ("0" * 64)}' recorded.json >out/builds.json
	run --separate-stderr labrun --matrix out --out again
	assert_status 3
	assert_stderr_has 'gcc-aarch64-linux-gnu 0-gone'
}

@test "meson builds for arm64 as it would there" {
	run_build 'system: meson'
}
