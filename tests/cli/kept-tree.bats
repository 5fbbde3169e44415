#!/usr/bin/env bats
# What a search keeps of its last build. tests/long/kept-tree.bats compiles PostgreSQL itself.
# shellcheck disable=SC2016 # the inner shells expand these

load ../helpers
load ../images

setup() {
	isolate
	mkdir -p source/src/{backend,common,include}
	touch source/{configure,Makefile} source/src/{backend/{main,part}.c,common/shared.c} \
		source/src/include/{plain,read,listed}.h source/src/backend/views.sql
	echo '#include "part.c"' >source/src/backend/whole.c
	echo 'open my $file, "include/read.h";' >source/generate.pl
	echo 'HEADERS = listed.h main.c' >source/src/Makefile
}

# build [COMMAND...]: prints what the build before it has left, and then leaves the same again.
build() {
	sh "$PROJECT/images/postgres/keep-tree.sh" "$PWD/source" "$PWD/tree" sh -c '
		cd tree/source && find config.status main.o 2>/dev/null | xargs
		touch config.status main.o && exec "$@"' sh "${@:-true}" | tail -n 1
}

# assert_keeps FILES COMMAND...: the next build after that command finds those files.
assert_keeps() {
	"${@:2}"
	assert_equal "$(build)" "$1"
	diff --recursive --exclude=config.status --exclude=main.o source tree/source
}

# The file gets an old time, as from an earlier commit.
edit() {
	echo '/* more */' >>"source/$1"
	touch --date=2001-01-01 "source/$1"
}

@test "a program's own C file is the only one that is newer than the objects" {
	build
	touch -r tree/source/main.o before
	assert_keeps 'config.status main.o' edit src/backend/main.c
	[ tree/source/src/backend/main.c -nt before ]
	[ ! tree/source/src/backend/whole.c -nt before ]
	assert_keeps 'config.status main.o' edit src/backend/views.sql
}

@test "a header, a library's file or an included file has every C file compiled again" {
	# The script's pause would only slow the test.
	stand_in sleep </dev/null
	build
	for file in include/plain.h common/shared.c backend/part.c; do
		touch -r tree/source/main.o before
		assert_keeps 'config.status main.o' edit "src/$file"
		[ tree/source/src/backend/main.c -nt before ]
	done
}

@test "a change to the rules, or to what a script may read, keeps nothing" {
	build
	for file in configure generate.pl src/Makefile src/include/{read,listed}.h; do
		assert_keeps '' edit "$file"
	done
}

@test "a file that comes, goes or changes its mode keeps nothing" {
	build
	assert_keeps '' touch source/src/backend/new.c
	assert_keeps '' rm source/src/backend/main.c
	assert_keeps '' chmod +x source/src/backend/new.c
}

@test "nothing is kept of a build that failed or was killed, or after the clock went back" {
	build
	assert_keeps '' build false
	assert_keeps '' build sh -c 'kill -KILL $PPID'
	assert_keeps '' touch --date=tomorrow tree/built
}

@test "a build has the tree's lock, and so has each program that it starts" {
	assert_equal "$(build sh -c 'flock --nonblock ../../tree.lock true || readlink /proc/$$/fd/9')" \
		"$(realpath tree.lock)"
}
