#!/usr/bin/env bats
# A build of real PostgreSQL in a kept tree has the very files of a clean build.
# POSTGRES_SOURCE may name a folder with the source of PostgreSQL 18, and TOOLCHAIN a toolchain.tar.
# shellcheck disable=SC2016 # sed reads the $

load ../helpers
load ../images

UNOPTIMISED='CFLAGS=-O2 -O0'

setup() {
	isolate
	mkdir source
	if [ -n "${POSTGRES_SOURCE-}" ]; then
		tar --create --exclude=.git --directory="$POSTGRES_SOURCE" . | tar --extract --directory=source
	else
		fetch_postgres_source 18 sid
		tar --extract --file="$TARBALL" --directory=source --strip-components=1
	fi
}

# compile NAME KEPT: as labrun does with $arguments, here or in $toolchain. KEPT may be empty.
compile() {
	local context=$PWD/$1 kept=$2 ccache command TIMEFORMAT="# $1: %1R s, with %1U + %1S s of CPU"
	ccache=$(pool)/ccache
	mkdir -p "$ccache"
	cp -R "$PROJECT/images/postgres" "$context"
	if [ -n "${toolchain-}" ]; then
		command=("$context/enter.sh" "$toolchain")
	else
		command=("$PROJECT/runner/pgbuild/local-compile.sh")
	fi
	[ -z "$kept" ] || command=("$context/keep-tree.sh" "$PWD/source" "$kept" sh "${command[@]}")
	command=(sh "${command[@]}" "$context" "$ccache" gcc "$PWD/source" "$kept" '' /postgres compile.sh)
	[ -z "${toolchain-}" ] || command=(unshare --map-root-user --mount --pid --fork --uts --net "${command[@]}")
	{ time env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin LC_ALL=C TZ=UTC SOURCE_DATE_EPOCH=1700000000 \
		"${command[@]}" "${arguments[@]}" >"$1.log" 2>&1; } 2>&3 || fail "$(tail -n 30 "$1.log")"
	rm -rf "$context"/{source,source.build,installed.tar}
}

compile_on_last() {
	compile "$1" "$PWD/tree"
	grep -q '^labrun: building on the last build' "$1.log"
	run ! cmp --silent "$last/files" "$1/files"
	last=$1
}

# The changes are of the kinds that make's own dependencies miss. Each file then gets an old time.
change() {
	sed -i "$2" "source/$1"
	touch --date=2001-01-01 "source/$1"
}

assert_equals_clean_builds() {
	compile first "$PWD/tree"
	last=first
	cp -Rp source original

	change src/backend/executor/nodeLimit.c 's/LIMIT must not be negative/LIMIT is below zero/'
	compile_on_last one-file
	# The clients link this file statically.
	change src/common/username.c 's/user does not exist/nobody has that name/'
	compile_on_last library
	change src/include/executor/hashjoin.h 's/\(define SKEW_HASH_MEM_PERCENT\).*/\1 3/'
	change src/backend/utils/adt/like_match.c 's/must not end with escape/ends with an escape/'
	change src/backend/catalog/system_views.sql '$a CREATE VIEW added AS SELECT 1;'
	change doc/src/sgml/ref/abort.sgml 's/abort the current transaction/give up/'
	compile_on_last header
	compile clean ''
	diff clean/files header/files

	rm -r source
	mv original source
	compile_on_last back
	diff first/files back/files
}

# A campaign with a build leaves its toolchain in the cache, even if the source does not compile.
find_toolchain() {
	local archive
	toolchain=${TOOLCHAIN-}
	[ -z "$toolchain" ] || return 0
	mkdir -p empty/src/backend
	touch empty/{configure,meson.build}
	tiny_matrix m.yaml <<<'factors: {code: {a: {build: {source: ./empty, system: meson}}}}'
	run labrun --matrix m.yaml --out out
	assert_output_has 'does not compile'
	for archive in "$(pool)"/../builds/toolchain-*/toolchain.tar; do
		! tar --list --file="$archive" ./usr/bin/ninja &>/dev/null || toolchain=$archive
	done
	[ -n "$toolchain" ]
}

@test "with this machine's make" {
	arguments=(make --prefix=/postgres --disable-rpath --without-readline "$UNOPTIMISED")
	assert_equals_clean_builds
}

@test "with this machine's meson" {
	arguments=(meson --prefix=/postgres -Drpath=false -Dbuildtype=plain --auto-features=disabled "$UNOPTIMISED")
	assert_equals_clean_builds
}

@test "with a toolchain's make" {
	find_toolchain
	arguments=(make --prefix=/postgres "$UNOPTIMISED")
	assert_equals_clean_builds
}

@test "with a toolchain's meson" {
	find_toolchain
	arguments=(meson --prefix=/postgres -Dbuildtype=plain --auto-features=disabled "$UNOPTIMISED")
	assert_equals_clean_builds
}
